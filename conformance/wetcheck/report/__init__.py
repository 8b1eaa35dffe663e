"""Renderers. Each takes results and gives text."""
