"""Installs real clients, and has them do jobs through their adapters."""


class ClientUnavailableError(OSError):
    """The client cannot be installed or started, which says nothing about it or about a target."""
