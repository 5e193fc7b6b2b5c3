"""Envelopes as a person reads them."""
