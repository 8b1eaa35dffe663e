"""A read-only view of a request, for a script's conditions, templates and reply functions."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import msgspec

from wetcheck_server.hooks import Exchange
from wetcheck_server.script.conversation import Conversation
from wetcheck_server.script.request_fields import RequestFields
from wetcheck_server.turn import Turn


class Request(Conversation):
    """One request, the same on every API. A refused one has only its `api`, `path`, `headers` and `body`."""

    def __init__(self, source: Turn | Exchange) -> None:
        self._source = source
        self._turn = turn = source if isinstance(source, Turn) else source.turn
        self.messages = turn.messages if turn else ()
        self.api = turn.format.name if turn else source.api

    def __repr__(self) -> str:
        return f"Request(api={self.api!r}, model={self.model!r}, user={self.user!r}, turn={self.turn})"

    @property
    def inputs(self) -> list[str]:
        """The texts of a request for embeddings."""
        return [message.text for message in self.messages] if self.api == "embeddings" else []

    @cached_property
    def fields(self) -> RequestFields:
        assert self._turn, "only a valid request is matched"
        return RequestFields(self._turn)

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

    @cached_property
    def tools(self) -> list[str]:
        """The names of the tools offered; `namespace.name` for one in a namespace."""
        return [tool.full_name for tool in self._turn.tools] if self._turn else []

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
