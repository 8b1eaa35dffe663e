"""Turns breaches into findings and evidence that are safe to store."""
