from tests.server.conftest import running, start

__all__ = ["running", "start"]
