"""Typed functions over `macros/api`. Nothing else calls a macro."""
