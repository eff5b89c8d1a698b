"""Artifacts, run records and releases."""
