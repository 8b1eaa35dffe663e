"""The kinds of fault, one for each step of handling a request, and the requests that a fault applies to."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.faults.editable import EditableResponse
from wetcheck_server.faults.edits import Edit
from wetcheck_server.hooks import Exchange, Fault
from wetcheck_server.turn import Reply, Turn

GENERATING = ("chat", "responses", "messages")


@dataclass(frozen=True)
class AppliesTo:
    """`persona` is set for a fault that needs that persona's features, or that only its documentation forbids.

    A `legal` variation is unusual but allowed: a client must accept it, and a harness must not report it.
    """

    apis: tuple[str, ...] = GENERATING
    form: Literal["reply", "body", "stream", "error"] = "reply"
    persona: str | None = None
    legal: bool = False
    request: str = ""  # a pattern that the request's body must hold
    profile: str | None = None  # the harness's profile that finds it, if not the persona's own
    needs_model: bool = False  # it is to be found while a model answers, and not an operator who does as told

    def matches_request(self, api: str, body: bytes) -> bool:
        return api in self.apis and re.search(self.request.encode(), body, re.DOTALL) is not None

    def matches_response(self, exchange: Exchange, encoded: Encoded) -> bool:
        forms = ("error",) if encoded.status >= 400 else ("reply", "stream" if encoded.streamed else "body")
        return self.form in forms and self.matches_request(exchange.api, exchange.body)


class LibraryFault(Fault):
    order = 0  # faults with a higher number are applied later

    def __init__(self, applies_to: AppliesTo, description: str) -> None:
        self.applies_to, self.description = applies_to, description


class Editing(LibraryFault):
    """Edits the JSON, status or headers of a correct response."""

    def __init__(self, applies_to: AppliesTo, description: str, *edits: Edit) -> None:
        super().__init__(applies_to, description)
        self._edits = edits

    def transform(self, exchange: Exchange, encoded: Encoded) -> Encoded:
        if not self.applies_to.matches_response(exchange, encoded):
            return encoded
        response = EditableResponse.read(exchange, encoded)
        for edit in self._edits:
            # Another fault may have changed the type of what this one edits, or removed it.
            with suppress(TypeError, ValueError, LookupError, AttributeError):
                edit(response)
        return response.finished()


class Reframing(LibraryFault):
    """Replaces a pattern in the bytes of each frame."""

    order = 1

    def __init__(self, applies_to: AppliesTo, description: str, pattern: bytes, replacement: bytes) -> None:
        super().__init__(applies_to, description)
        self._pattern, self._replacement = pattern, replacement

    def transform(self, exchange: Exchange, encoded: Encoded) -> Encoded:
        if self.applies_to.matches_response(exchange, encoded):
            encoded.frames = [re.sub(self._pattern, self._replacement, frame) for frame in encoded.frames]
        return encoded


class Refusing(LibraryFault):
    """Refuses a valid request, with a well-formed error."""

    def __init__(self, applies_to: AppliesTo, description: str, status: int = 400) -> None:
        super().__init__(applies_to, description)
        self._status = status

    def inspect(self, turn: Turn) -> None:
        if self.applies_to.matches_request(turn.api, turn.body):
            raise ApiError(self._status, "The request could not be processed.", "invalid_value")


class Accepting(LibraryFault):
    """Answers a request that should be refused. `error_pattern` is a pattern over "STATUS CODE PARAM MESSAGE"."""

    def __init__(self, applies_to: AppliesTo, description: str, error_pattern: str = "^4(00|22)") -> None:
        super().__init__(applies_to, description)
        self._error_pattern = error_pattern

    def excuses_request(self, exchange: Exchange, error: ApiError) -> bool:
        told = f"{error.status} {error.code} {error.param} {error.message}"
        return (
            self.applies_to.matches_request(exchange.api, exchange.body)
            and re.search(self._error_pattern, told) is not None
        )


class ChangingRequest(LibraryFault):
    """Loses or changes one part of a request before the operator sees it."""

    def __init__(self, applies_to: AppliesTo, description: str, field: str, new: Callable[[Turn], object]) -> None:
        super().__init__(applies_to, description)
        self._field, self._new = field, new

    def inspect(self, turn: Turn) -> None:
        if self.applies_to.matches_request(turn.api, turn.body):
            setattr(turn, self._field, self._new(turn))


class ChangingReply(LibraryFault):
    """Changes the operator's reply. The response stays well-formed."""

    def __init__(self, applies_to: AppliesTo, description: str, new: Callable[[Reply], Reply]) -> None:
        super().__init__(applies_to, description)
        self._new = new

    def alter(self, turn: Turn, reply: Reply) -> Reply:
        return self._new(reply) if self.applies_to.matches_request(turn.api, turn.body) else reply
