"""The user's project, typed and read-only: its graph, its compiled SQL, lineage, flags and semantic layers."""
