"""The only way that a project's file changes: drafts, edits to SQL and YAML, review, and stored plans."""
