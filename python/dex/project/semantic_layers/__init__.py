"""Semantic layers that are documents of their own, read into one model that the macros can watch."""
