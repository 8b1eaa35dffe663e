"""Installs real clients, and has them do jobs through their adapters."""
