"""Scripted replies."""
