"""A scripted server inside your own process."""

from mockserver.script.request import Request
from wetcheck.mock.rules import Gate, contains, regex
from wetcheck.mock.server import MockServer, ScriptFailure

__all__ = ["Gate", "MockServer", "Request", "ScriptFailure", "contains", "regex"]
