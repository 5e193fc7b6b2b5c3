"""`dex maintain reconcile`: from drift to one plan."""
