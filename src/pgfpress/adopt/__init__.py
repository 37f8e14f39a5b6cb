"""Bring pgfpress to a paper: start a new one, adopt an existing one, and diagnose the set-up."""
