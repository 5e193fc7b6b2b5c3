"""Changing and building the project."""
