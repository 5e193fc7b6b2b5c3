"""Estimates, the handshake and the ledger."""
