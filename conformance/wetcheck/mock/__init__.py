"""A scripted server inside your own process."""

from wetcheck.mock.rules import Gate, contains, regex
from wetcheck.mock.server import MockServer, ScriptFailure
from wetcheck_server.script.request import Request

__all__ = ["Gate", "MockServer", "Request", "ScriptFailure", "contains", "regex"]
