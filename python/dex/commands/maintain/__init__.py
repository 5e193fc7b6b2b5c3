"""Taking a baseline, and comparing the project and its warehouse with it."""
