"""Ways to watch the server, and to make it wrong on purpose."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, Rejection
from wetcheck_server.turn import Delivery, Reply, Turn


class Exchange(Struct):  # not gc=False: its error's cause can lead back to it, through a traceback
    """One request to a model API, refused or not. `turn` is set once the request has passed validation.

    `api` is a wire format's name, or another of a persona's `endpoints`; `ollama_models`; or, for a path that nothing
    serves, `unknown`. `status` is 0 if the caller hung up.
    """

    id: str
    api: str
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes = b""
    turn: Turn | None = None
    reply: Reply | None = None
    error: ApiError | None = None
    status: int = 0
    replayed: bool = False

    def __repr__(self) -> str:
        return f"Exchange({self.method} {self.path}, status={self.status})"


class Fault:
    """Makes the server misbehave in one way. Override the methods that you need; they run in this order."""

    def excuses_request(self, exchange: Exchange, error: ApiError) -> bool:
        """Return True to give a plain text reply to a request that should be refused."""
        return False

    def inspect(self, turn: Turn) -> None:
        """Sees a valid request before the operator does. May change it, or raise ApiError to refuse it."""

    def excuses_reply(self, turn: Turn, rejection: Rejection) -> bool:
        """Return True to send a reply that breaks a rule."""
        return False

    def alter(self, turn: Turn, reply: Reply) -> Reply:
        """Changes a reply after it is checked and before it is encoded. Return a copy."""
        return reply

    def transform(self, exchange: Exchange, encoded: Encoded) -> Encoded:
        """Changes any encoded response, errors and model lists included. It may edit `encoded` in place."""
        return encoded


class FaultyDelivery(Delivery, kw_only=True, frozen=True):
    """A delivery with faults that apply to this one reply."""

    faults: Sequence[Fault] = ()
