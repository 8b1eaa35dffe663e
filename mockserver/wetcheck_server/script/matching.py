"""Turns a rule's `when` into conditions that can be tested, indexed and explained."""

import hashlib
import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import UNSET

from wetcheck_server.errors import clip, script_error
from wetcheck_server.script import request_fields
from wetcheck_server.script.credentials import is_secret
from wetcheck_server.script.format import InvalidRule, Pattern, Text, When
from wetcheck_server.script.request import Request

MAX_PROGRAM = 20_000
MAX_WORK = 10**9  # at worst, RE2 takes time in proportion to the text's bytes times its program's instructions
_HEADER = "header "
_RESULT_OF = "tool_result of "
REQUEST = "request"  # the subject goes on with the fields that may differ, each after a line break

_READERS: dict[str, Callable[[Request], Sequence[Any]]] = {
    "user": lambda request: request.inputs if request.api == "embeddings" else (request.user,),
    "tool_result": lambda request: [result.text for result in request.results],
    "after_call": lambda request: [result.tool for result in request.results],
    "system": lambda request: (request.system,),
    "earlier": lambda request: request.earlier,
    "model": lambda request: (request.model,),
    "tools": lambda request: request.tools,
    "turn": lambda request: (request.turn,),
    "step": lambda request: (request.step,),
    "api": lambda request: (request.api,),
    "tool_choice": lambda request: (request.tool_choice,),
    "json_output": lambda request: (request.json_output,),
    "extras": lambda request: (request.extras,),
}
_LISTS = ("tools", "earlier", "tool_result", "after_call")


def read(subject: str, request: Request) -> Sequence[Any]:
    """The request's values for a condition's subject. A condition holds if one of them passes."""
    if reader := _READERS.get(subject):
        return reader(request)
    if subject.startswith(REQUEST):
        return (request.fields.key(frozenset(subject.split("\n")[1:])),)
    if subject.startswith(_RESULT_OF):
        return [result.text for result in request.results if result.tool == subject.removeprefix(_RESULT_OF)]
    value = request.headers.get(subject.removeprefix(_HEADER))
    return () if value is None else (value,)


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Condition(NamedTuple):
    """`test` is equals, contains, regex, digest or absent."""

    subject: str
    test: str
    wanted: Any
    ignore_case: bool = False
    regex: Any = None
    fields: tuple[tuple[str, str], ...] = ()
    """A recorded request as the file has it, to explain a difference."""

    def holds(self, request: Request) -> bool:
        values = read(self.subject, request)
        if self.test == "equals" and not self.ignore_case:
            return self.wanted in values
        return not values if self.test == "absent" else any(map(self.passes, values))

    def passes(self, value: Any) -> bool:
        if self.regex:
            return self._search(value) is not None
        if self.test == "digest":
            return bool(self.wanted == text_digest(value))
        if self.ignore_case:
            value = value.casefold()
        return self.wanted in value if self.test == "contains" else bool(self.wanted == value)

    def groups(self, request: Request) -> dict[str | int, str]:
        """What a regular expression captured, by number and by name."""
        for value in read(self.subject, request) if self.regex else ():
            if match := self._search(value):
                texts = [(text or b"").decode(errors="replace") for text in (match[0], *match.groups())]
                named = {name.decode(): texts[number] for name, number in self.regex.groupindex.items()}
                return dict(enumerate(texts)) | named
        return {}

    def explain(self, request: Request) -> str:
        """Why it does not hold."""
        if self.subject.startswith(REQUEST):
            return "; ".join(request.fields.differences(dict(self.fields))[:5])
        if self.test == "digest" or (
            self.subject.startswith(_HEADER) and is_secret(self.subject.removeprefix(_HEADER))
        ):
            return f"it wants another {self.subject}"
        values, wanted = read(self.subject, request), self.wanted
        if self.test == "equals" and isinstance(wanted, str) and len(values) == 1:
            # Two long texts are shown from just before their first difference.
            same = len(os.path.commonprefix([wanted, values[0]]))  # noqa: RUF071
            if same > 80:
                wanted, values = f"...{wanted[same - 40 :]}", [f"...{values[0][same - 40 :]}"]
        verb = {"equals": "to be", "contains": "to contain", "regex": "to match"}.get(self.test)
        demand = f"{self.subject} {verb} {_quoted(wanted)}" if verb else f"no {self.subject}"
        return f"it wants {demand}, and got {', '.join(map(_quoted, values[:20])) or 'none'}"

    def _search(self, value: str) -> Any:
        text = value.encode()
        if len(text) * self.regex.programsize > MAX_WORK:
            raise script_error(f"The regular expression {_quoted(self.wanted)} is too large for {len(text):,} bytes.")
        return self.regex.search(text)


def _quoted(value: object) -> str:
    text = repr(clip(value, 120) if isinstance(value, str) else value)
    # An accent typed as a character of its own looks the same, and does not match.
    return text if unicodedata.is_normalized("NFC", text) else text.encode("ascii", "backslashreplace").decode()


def conditions(when: When) -> list[Condition]:
    """In the order of _READERS, which starts with the subjects that best tell rules apart."""
    found: list[Condition] = []
    for name in _READERS:
        if (wanted := getattr(when, name)) is not UNSET:
            tool = when.after_call if name == "tool_result" else None
            found += _conditions(_RESULT_OF + tool if isinstance(tool, str) else name, wanted, "when", name)
    for name, wanted in when.headers.items():
        found += _conditions(_HEADER + name.lower(), wanted, "when", "headers", name)
    if when.request is not UNSET:
        ignored = sorted(name for name, form in when.request.items() if form == request_fields.ANY_VALUE)
        wanted = request_fields.key(when.request)
        found.append(Condition("\n".join([REQUEST, *ignored]), "equals", wanted, fields=tuple(when.request.items())))
    return found


def _conditions(subject: str, wanted: Text | int, *location: str) -> Iterator[Condition]:
    if wanted == []:
        if location[1] not in (*_LISTS, "headers"):
            raise InvalidRule(f'`{subject}: []` tests nothing; for empty text write ""', *location)
        yield Condition(subject, "absent", None)
    for one in wanted if isinstance(wanted, list) else [wanted]:
        yield _pattern(subject, one, location) if isinstance(one, Pattern) else Condition(subject, "equals", one)


def _pattern(subject: str, pattern: Pattern, location: Sequence[str]) -> Condition:
    tests = [test for test in ("equals", "contains", "regex", "digest") if getattr(pattern, test) is not UNSET]
    if len(tests) != 1:
        raise InvalidRule("give one of `equals`, `contains` and `regex`; for several tests write a list", *location)
    wanted: str = getattr(pattern, tests[0])
    if tests[0] != "regex":
        return Condition(subject, tests[0], wanted.casefold() if pattern.ignore_case else wanted, pattern.ignore_case)
    if "\b" in wanted:
        raise InvalidRule("in double quotes `\\b` is a backspace; use single quotes, or write `\\\\b`", *location)
    try:
        return Condition(subject, "regex", wanted, pattern.ignore_case, _compile(wanted, pattern.ignore_case))
    except ValueError as error:
        raise InvalidRule(str(error), *location) from None


@lru_cache(maxsize=1024)
def _compile(pattern: str, ignore_case: bool) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    try:
        regex = re2.compile(pattern.encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"bad regular expression: {cause} (RE2 has no lookaround and no backreferences)") from None
    if regex.programsize > MAX_PROGRAM:
        raise ValueError(f"the regular expression needs more than {MAX_PROGRAM:,} instructions; use smaller counts")
    return regex
