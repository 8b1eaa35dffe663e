"""Whoever answers a request, and the automatic operator."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeAlias

from aiohttp import web
from msgspec import Struct

from mockserver.making import make_arguments, make_json
from mockserver.turn import Call, Reply, Tool, Turn


class Takeover(Struct, frozen=True):
    """The operator writes the HTTP response itself, as a proxy must. The deadline does not apply."""

    respond: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


class ToDesk:
    """As an answer, hands one request to the desk. As the server's operator, hands over all of them."""

    def answer(self, turn: Turn) -> "ToDesk":
        return self


DESK = ToDesk()
Answer: TypeAlias = Reply | ToDesk | Takeover


class Operator(Protocol):
    def answer(self, turn: Turn) -> Answer | Awaitable[Answer]:
        """Raise ApiError to give the caller any error. An awaitable holds a slot, and is cancelled at the deadline."""


class AutoOperator:
    """Gives a valid reply to any valid request: a call where one is demanded, and otherwise text."""

    TEXT = "Hello from the automatic operator. This reply stands in for a person's."

    def answer(self, turn: Turn) -> Reply:
        if turn.tool_choice == "named":
            return Reply(calls=[make_call(turn.tool(turn.named_tool or "") or turn.tools[0])], source="auto")
        if turn.tool_choice == "required":
            return Reply(calls=[make_call(turn.tools[0])], source="auto")
        if turn.output_schema:
            return Reply(make_json(turn.output_schema), source="auto")
        return Reply(f'{{"reply": "{self.TEXT}"}}' if turn.json_output else self.TEXT, source="auto")


def make_call(tool: Tool) -> Call:
    if tool.kind == "custom":
        return Call(tool.name, input="example", namespace=tool.namespace)
    return Call(tool.name, make_arguments(tool), namespace=tool.namespace)
