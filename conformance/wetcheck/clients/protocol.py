"""What an adapter is asked, and what it answers. `docs/clients.md` explains it."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from wetcheck.catalog.jobs import Kind
from wetcheck.exchange import Api


class Job(Struct, omit_defaults=True):
    kind: Kind
    api: Api
    stream: bool
    base_url: str
    api_key: str
    model: str
    user: str
    tools: list[dict[str, Any]] = []
    tool_result: str = ""  # for `tool_loop`: what each tool gives
    again: str = ""  # for `second_turn`: the second message
    schema: dict[str, Any] = {}  # for `structured`
    basic: bool = False  # the target documents that it has no thinking and no beta features


class Call(Struct):
    name: str | None
    arguments: Any = None


class Result(Struct):
    text: str | None = None
    calls: list[Call] | None = None
    finish: str | None = None
    error: Any = None
    unsupported: bool = False


class Ended(Struct):
    """How a job ended. `no result` means that the adapter crashed or was stopped, and `reason` says which."""

    how: Literal["reply", "error", "unsupported", "no result"]
    reason: str = ""
    text: str = ""
    calls: list[tuple[str, Any]] = []  # as `comparable` gives them
    finish: str | None = None


def read(line: bytes) -> Ended:
    """Raises ValueError if the line is no result."""
    result = msgspec.json.decode(line.decode("utf-8-sig", errors="replace"), type=Result)
    if result.unsupported:
        return Ended("unsupported")
    if result.error is not None:
        return Ended("error", str(result.error))
    if result == Result():
        raise ValueError("it has none of `text`, `calls`, `finish`, `error` and `unsupported`")
    calls = [comparable(call.name, call.arguments) for call in result.calls or []]
    return Ended("reply", "", result.text or "", calls, result.finish)


def comparable(name: str | None, arguments: Any) -> tuple[str, Any]:
    """Clients space JSON in their own ways, and an agent's tool has its server's name in front on the wire."""
    return (name or "").removeprefix("mcp__job__"), decoded(arguments or "{}")


def decoded(value: Any) -> Any:
    """The value itself, unless it is JSON text."""
    try:
        return msgspec.json.decode(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value
