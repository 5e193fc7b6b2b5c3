"""Authoring and querying semantic layers."""
