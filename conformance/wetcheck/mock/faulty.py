"""A mock whose every response can be given faults. A script's rule gives them only to a reply, never to an error."""

from collections.abc import Iterable

from wetcheck.mock.server import MockServer
from wetcheck_server.faults import named


class FaultyServer(MockServer):
    def start_over(self, faults: Iterable[str] = ()) -> None:
        self.reset()
        self._server.faults[:] = named(faults)
