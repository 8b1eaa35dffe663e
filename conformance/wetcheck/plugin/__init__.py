"""Runs the catalog as pytest items."""
