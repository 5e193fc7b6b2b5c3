"""Comparing two models or relations."""
