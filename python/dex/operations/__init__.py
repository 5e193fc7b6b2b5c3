"""Typed functions over `macros/api` and `macros/command/api`. Nothing else calls a macro."""
