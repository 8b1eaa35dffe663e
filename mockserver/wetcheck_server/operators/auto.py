"""The interface of an operator, and the automatic operator."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Protocol, TypeAlias

from aiohttp import web
from msgspec import Struct

from wetcheck_server.errors import Rejection, invalid
from wetcheck_server.operators.schema_example import make_arguments, make_json
from wetcheck_server.rules import replies
from wetcheck_server.rules.schema_jobs import now_or_later
from wetcheck_server.turn import Call, Reply, Tool, Turn

MAX_TOOLS_TRIED = 16


class Takeover(Struct, frozen=True):
    """The operator writes the HTTP response itself, as a proxy must. The deadline does not apply."""

    respond: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


class ToPerson:
    """Leaves a request pending until a person replies. It serves both as an answer and as an operator."""

    def answer(self, turn: Turn) -> "ToPerson":
        return self


TO_PERSON = ToPerson()
Answer: TypeAlias = Reply | ToPerson | Takeover


class Operator(Protocol):
    def answer(self, turn: Turn) -> Answer | Awaitable[Answer]:
        """Raise ApiError to send an error. An awaitable counts against the capacity, and ends at the deadline."""


class AutoOperator:
    """Gives a valid reply to any valid request: a call where one is demanded, and otherwise text."""

    TEXT = "Hello from the automatic operator. This reply stands in for a person's."

    def answer(self, turn: Turn) -> Reply | Awaitable[Reply]:
        return now_or_later(make_reply, turn)


def make_reply(turn: Turn) -> Reply:
    if turn.tools and (turn.tool_choice in ("named", "required") or _is_eager(turn)):
        named = turn.tool(turn.named_tool or "")
        calls = map(make_call, [named] if named else turn.tools[:MAX_TOOLS_TRIED])
        return _first_valid(turn, (Reply(calls=[call], source="auto") for call in calls))
    if turn.output_schema:
        return _first_valid(turn, [Reply(make_json(turn.output_schema), source="auto")])
    return Reply(f'{{"reply": "{AutoOperator.TEXT}"}}' if turn.json_output else AutoOperator.TEXT, source="auto")


def _is_eager(turn: Turn) -> bool:
    return turn.persona.has("eager_calls") and turn.tool_choice == "auto" and turn.messages[-1].role == "user"


def _first_valid(turn: Turn, candidates: Iterable[Reply]) -> Reply:
    cause = ""
    for reply in candidates:
        try:
            replies.check_reply(turn, reply)
        except Rejection as rejection:
            cause = str(rejection)
        else:
            return reply
    raise invalid(f"The automatic operator found no value for this schema. {cause}", None, "unsatisfiable_schema")


def make_call(tool: Tool) -> Call:
    if tool.kind == "custom":
        return Call(tool.name, input="example", namespace=tool.namespace)
    return Call(tool.name, make_arguments(tool), namespace=tool.namespace)
