"""Rules written in Python. The option names are the keys of a script file."""

import asyncio
import inspect
import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import msgspec

from wetcheck.mock import background
from wetcheck_io.errors import InputError
from wetcheck_server.operators.delivery_options import NamedError
from wetcheck_server.script.format import Api, Content, InvalidRule, Pattern, RuleEntry, When
from wetcheck_server.script.request import Request
from wetcheck_server.script.rule import Rule

_One: TypeAlias = str | Pattern | re.Pattern[str]
Text: TypeAlias = _One | list[_One]
Test: TypeAlias = Callable[[Request], object]
Answer: TypeAlias = str | Mapping[str, Any] | Callable[[Request], Any]

_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def contains(text: str, *, ignore_case: bool = False) -> Pattern:
    return Pattern(contains=text, ignore_case=ignore_case)


def regex(pattern: str, *, ignore_case: bool = False) -> Pattern:
    """RE2 syntax, found anywhere in the text."""
    return Pattern(regex=pattern, ignore_case=ignore_case)


class Gate:
    """Holds a stream until the test lets its events through. The headers go out at once."""

    def __init__(self) -> None:
        self._allowed: float = 0
        self._moved = asyncio.Event()

    def release(self, events: int = 1) -> None:
        self._allowed += events
        background.loop().call_soon_threadsafe(self._moved.set)

    def open(self) -> None:
        self._allowed = math.inf
        self.release()

    async def __call__(self, index: int) -> None:
        while index >= self._allowed:
            self._moved.clear()
            await self._moved.wait()


class Conditions(TypedDict, total=False):
    system: Text
    earlier: Text
    tool_result: Text
    after_call: Text
    tools: Text
    model: Text
    api: Api
    headers: Mapping[str, Text]
    turn: int
    step: int
    tool_choice: str
    json_output: bool


class Options(TypedDict, total=False):
    """`first` puts the rule before all existing rules."""

    name: str
    first: bool
    misbehave: bool
    times: int
    probability: float
    delay: float
    first_token: float
    tokens_per_second: float
    stall_after: int
    stall: float
    drop_after: int
    error_after: int
    delta_size: int
    split: int | Literal["awkward"]
    faults: list[str]
    gate: Gate


class CallOptions(Options, total=False):
    usage: Mapping[str, int]


class ReplyOptions(CallOptions, total=False):
    embedding: list[float] | Mapping[str, list[float]]
    json: Any
    calls: list[str | Mapping[str, Any]]
    thinking: str
    refusal: str
    finish: str


class ErrorOptions(Options, total=False):
    message: str
    code: str
    type: str
    param: str
    retry_after: float
    headers: Mapping[str, str]


class RuleBuilder:
    """Holds conditions. Each method adds a rule with these conditions and an answer, and returns it."""

    def __init__(self, add: Callable[[Rule, bool], None], conditions: Mapping[str, Any], test: Test | None) -> None:
        self._add = add
        self._conditions = conditions
        self._test = test

    def reply(self, answer: Answer | None = None, /, **options: Unpack[ReplyOptions]) -> Rule:
        """Text, a mapping as in a script, or a function (plain or async) of the request that returns either."""
        if callable(answer):
            if beside := options.keys() & set(Content.__struct_fields__):
                raise InputError(f"{_caller()}: let the function return `{min(beside)}`, in a mapping")
            return self._rule(dict(options), answer)
        return self._rule(_with_content("reply", answer, options))

    def template(self, template: str | Mapping[str, Any] | None = None, /, **options: Unpack[ReplyOptions]) -> Rule:
        """A reply in which every string is a template over the request."""
        return self._rule(_with_content("template", template, options))

    def call(
        self, tool: str, arguments: Mapping[str, Any] | str | None = None, /, **options: Unpack[CallOptions]
    ) -> Rule:
        """One function call. Without `arguments`, they are made up from the tool's schema."""
        call = tool if arguments is None else {"name": tool, "arguments": arguments}
        return self._rule(_with_content("reply", {"calls": [call]}, options))

    def error(self, error: int | NamedError, /, **options: Unpack[ErrorOptions]) -> Rule:
        """A status, or the name of a well-known error. With `error_after`, it comes in mid-stream."""
        entry: dict[str, Any] = dict(options)
        details = {name: entry.pop(name) for name in options if name in _ERROR_DETAILS}
        if details and isinstance(error, str):
            raise InputError(f"{_caller()}: `{next(iter(details))}` goes with a status, not with a named error")
        return self._rule({**entry, "error": {"status": error, **details} if details else error})

    def _rule(self, entry: dict[str, Any], function: Callable[[Request], Any] | None = None) -> Rule:
        first, gate, place = entry.pop("first", False), entry.pop("gate", None), _caller()
        try:
            when = msgspec.convert(msgspec.to_builtins(self._conditions, enc_hook=_from_re), When)
            rule = Rule(msgspec.convert({**entry, "when": when}, RuleEntry), place, self._test, function, gate)
        except (msgspec.ValidationError, InvalidRule, TypeError) as error:
            raise InputError(f"{place}: {error}") from None
        self._add(rule, first)
        return rule


_ERROR_DETAILS = ErrorOptions.__annotations__.keys() - Options.__annotations__.keys()


def _with_content(key: str, answer: str | Mapping[str, Any] | None, options: Mapping[str, Any]) -> dict[str, Any]:
    entry = dict(options)
    content = {name: entry.pop(name) for name in Content.__struct_fields__ if name in entry}
    if answer is not None:
        content |= answer if isinstance(answer, Mapping) else {"text": answer}
    return {**entry, key: content} if content else entry


def _from_re(value: Any) -> dict[str, str]:
    if not isinstance(value, re.Pattern):
        raise TypeError(f"a condition is text, contains(), regex() or a list of these, not {type(value).__name__}")
    flags = "".join(letter for flag, letter in _FLAGS.items() if value.flags & flag)
    return {"regex": f"(?{flags}){value.pattern}" if flags else value.pattern}


def _caller() -> str:
    """The file and line that added the rule."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}" if frame else "Python"
