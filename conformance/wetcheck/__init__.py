"""The mock server for your own tests, the command line, and what the harness and the server need to read user files."""

# This runs at every start of pytest, so even `typing` stays out, and each name is imported on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from wetcheck.mock import Gate, MockServer, Request, ScriptFailure, contains, regex

__all__ = ["Gate", "MockServer", "Request", "ScriptFailure", "contains", "regex"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'wetcheck' has no attribute {name!r}")
        from wetcheck import mock

        return getattr(mock, name)
