"""A request in the words of a script: what conditions test, templates read and reply functions are given."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from wetcheck_server.hooks import Visit
from wetcheck_server.turn import Message, Turn

_SECRET_WORDS = ("auth", "key", "token", "secret", "cookie", "password", "credential", "signature")


def is_secret(header: str) -> bool:
    return header != "idempotency-key" and any(word in header for word in _SECRET_WORDS)


class Result(NamedTuple):
    tool: str
    text: str


class Request:
    """One request, the same on every API. A refused one has only its `api`, `path`, `headers` and `body`."""

    def __init__(self, source: Turn | Visit) -> None:
        self._source = source
        self._turn = source if isinstance(source, Turn) else source.turn
        self.messages: Sequence[Message] = self._turn.messages if self._turn else ()

    def __repr__(self) -> str:
        return f"Request(api={self.api!r}, model={self.model!r}, user={self.user!r}, turn={self.turn})"

    @property
    def api(self) -> str:
        return self._source.api

    @property
    def path(self) -> str:
        return self._source.path

    @property
    def model(self) -> str:
        return self._turn.model if self._turn else ""

    @property
    def stream(self) -> bool:
        return bool(self._turn and self._turn.stream)

    @property
    def json_output(self) -> bool:
        return bool(self._turn and (self._turn.json_output or self._turn.output_schema))

    @property
    def tool_choice(self) -> str:
        return self._turn.tool_choice if self._turn else "auto"

    @property
    def body(self) -> Any:
        """The body as it was sent, decoded; None if it is not JSON."""
        try:
            return msgspec.json.decode(self._source.body)
        except (ValueError, RecursionError):
            return None

    @cached_property
    def headers(self) -> Mapping[str, str]:
        """By lower-case name."""
        sent = self._source.headers.items()
        return {name.lower(): value.encode(errors="replace").decode() for name, value in sent}

    @property
    def user(self) -> str:
        """The last user message."""
        for message in reversed(self.messages):
            if message.role == "user":
                return message.text
        return ""

    @cached_property
    def earlier(self) -> list[str]:
        """The user messages before the last."""
        return [message.text for message in self.messages if message.role == "user"][:-1]

    @cached_property
    def system(self) -> str:
        return "\n".join(message.text for message in self.messages if message.role in ("system", "developer"))

    @cached_property
    def tools(self) -> list[str]:
        """The names of the tools offered; `namespace.name` for one in a namespace."""
        return [tool.full_name for tool in self._turn.tools] if self._turn else []

    @cached_property
    def turn(self) -> int:
        """1 plus the replies in the history."""
        return 1 + _replies(self.messages)

    @cached_property
    def step(self) -> int:
        """1 plus the replies since the last user message."""
        return 1 + _replies(self._since("user"))

    @cached_property
    def results(self) -> list[Result]:
        """The tool results since the last reply."""
        results = [message for message in self._since("assistant") if message.role == "tool"]
        calls = (call for message in self.messages for call in message.calls) if results else ()
        names = {call.id: call.full_name for call in calls}
        return [Result(names.get(result.call_id or "", ""), result.text) for result in results]

    @property
    def tool_result(self) -> str:
        """The last of `results`, or empty."""
        return self.results[-1].text if self.results else ""

    @cached_property
    def extras(self) -> str:
        """A digest of the images, documents, tool choice and output format, or `none` if all are as by default."""
        turn = self._turn
        parts = [image.data or image.url for message in self.messages for image in message.images]
        parts += [document.data for message in self.messages for document in message.documents]
        if turn and turn.tools and turn.tool_choice != "auto":
            parts.append(f"{turn.tool_choice} {turn.named_tool}")
        if turn and self.json_output:
            parts.append(msgspec.json.encode(msgspec.json.decode(turn.output_schema or "{}"), order="sorted").decode())
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16] if parts else "none"

    def _since(self, role: str) -> Sequence[Message]:
        for index in range(len(self.messages), 0, -1):
            if self.messages[index - 1].role == role:
                return self.messages[index:]
        return self.messages


def _replies(messages: Sequence[Message]) -> int:
    # Responses spreads one reply over several items.
    return sum(role == "assistant" for role, _ in groupby(message.role for message in messages))
