"""`dex config`."""
