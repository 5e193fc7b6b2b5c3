"""Finding every use of a name, and renaming, removing or placing it."""
