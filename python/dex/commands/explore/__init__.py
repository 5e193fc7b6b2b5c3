"""Mapping a warehouse, and querying it without exposing personal data."""
