"""Reads and writes users' files and terminal text, for both the harness and the server."""
