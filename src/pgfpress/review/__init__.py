"""Checks and proofs: the figures as they will be printed."""
