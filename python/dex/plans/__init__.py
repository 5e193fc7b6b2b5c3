"""Changing files: text splices and diffs."""
