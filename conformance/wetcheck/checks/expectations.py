"""Checks a round's `expect` blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from wetcheck.catalog.language import Expect, Json
from wetcheck.catalog.scenarios import allows
from wetcheck.checks import error_causes
from wetcheck.checks.matching import ABSENT, at, is_matcher, matches, mismatch, parsed, shown
from wetcheck.exchange import Response
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.operators import Seen
from wetcheck_io.printable import one_line


@dataclass(frozen=True)
class Observed:
    response: Response
    reply: Reply
    previous: Reply | None
    seen: Seen | None
    # Whether the operator submits what the scenario says. Only then can exact words be required.
    scripted: bool

    @property
    def status_line(self) -> str:
        error = self.reply.error
        detail = error.message if error else self.response.body[:400].decode(errors="replace")
        is_failure = error or self.response.status >= 300
        return f"{self.response.status}: {one_line(detail, 200)}" if is_failure else str(self.response.status)


def status_breach(expect: Expect | None, requirement: str, observed: Observed) -> Breach | None:
    """With no expectation, the request must succeed."""
    status = observed.response.status
    if expect is None or expect.status == 200:
        if 200 <= status < 300 and observed.reply.error is None:
            return None
        message = "a valid request was refused" if 400 <= status < 500 else "a valid request failed"
        return Breach(requirement, message, "status", required="200 and a reply", got=observed.status_line)
    if allows(expect, status):
        return None
    message = "the request was accepted" if status < 300 else "the request ended with another status"
    required = " or ".join(map(str, expect.status)) if isinstance(expect.status, list) else str(expect.status)
    return Breach(requirement, message, "status", required=required, got=observed.status_line)


def check_all(expects: list[Expect], requirement: str, observed: Observed) -> tuple[list[Breach], str]:
    """The breaches, and why the round is inconclusive if the `provided` of an expectation does not hold."""
    found: list[Breach] = []
    inconclusive = ""
    for expect in expects:
        own = expect.requirement or requirement
        if expect.provided and (unmet := next(_breaches(expect.provided, own, observed), None)):
            inconclusive = (
                f"the reply does not allow this check: it needs {unmet.required} as {unmet.where}, and got {unmet.got}"
            )
        else:
            found += _breaches(expect, own, observed)
    return found, inconclusive


def _breaches(expect: Expect, requirement: str, observed: Observed) -> Iterator[Breach]:
    if expect.status is not None and (breach := status_breach(expect, requirement, observed)):
        yield breach
        return
    for where, wanted, got in _comparisons(expect, observed):
        if not matches(wanted, got):
            breach = mismatch(requirement, f"{where} is not as documented", where, wanted, got)
            yield msgspec.structs.replace(breach, is_vague=True)
    finishes = [expect.finish] if isinstance(expect.finish, str) else expect.finish
    if finishes and observed.reply.finish not in finishes:
        required, got = " or ".join(finishes), str(observed.reply.finish)
        yield Breach(requirement, "the reply ends for another reason", "finish reason", required=required, got=got)
    if expect.absent:
        response = observed.response
        sent = f"{response.headers} {response.body.decode(errors='replace')} {observed.reply.text}".lower()
        for text in expect.absent:
            if text.lower() in sent:
                yield Breach(
                    requirement, "the response holds text that it must not", required="nothing", got=shown(text)
                )
    for name in [*expect.same, *expect.differs] if observed.previous else []:
        before, now = _compared(observed.previous, name), _compared(observed.reply, name)
        if name in expect.same and before != now:
            yield mismatch(requirement, f"the {name} changed from the round before", name, before, now)
        if name in expect.differs and (before == now if name == "text" else set(before) & set(now)):
            yield Breach(requirement, f"the {name} did not change", name, required=f"other {name}", got=shown(now))


def _compared(reply: Reply | None, name: str) -> Any:
    return [call.id for call in reply.calls] if reply and name == "call_ids" else getattr(reply, name)


def _comparisons(expect: Expect, observed: Observed) -> Iterator[tuple[str, Any, Any]]:
    reply = observed.reply
    for name, wanted in expect.error.items():
        if name == "cause" and reply.error:
            yield "the error's cause", wanted, error_causes.cause_of(observed.response.status, reply.error)
        else:
            yield f"error {name}", wanted, getattr(reply.error, name, ABSENT)
    for where, wanted, got in (
        ("the text", expect.text, reply.text),
        ("the thinking", expect.thinking, reply.thinking),
        ("the list of calls", expect.calls, _calls(reply, expect.calls)),
    ):
        if wanted is not None and (observed.scripted or is_matcher(wanted) or wanted == []):
            yield where, wanted, got
    for pointer, wanted in expect.fields.items():
        yield pointer or "the body", wanted, at(reply.document, pointer)
    for header, wanted in expect.headers.items():
        yield f"header {header.lower()}", wanted, observed.response.headers.get(header.lower(), ABSENT)
    if expect.seen and observed.seen:
        seen = msgspec.to_builtins(observed.seen)
        for pointer, wanted in expect.seen.items():
            yield f"the operator's {pointer}", wanted, at(seen, pointer)


def _calls(reply: Reply, wanted: list[Json] | Json | None) -> list[Json]:
    """The calls, each with only the keys that the scenario gives for it."""
    calls = [msgspec.structs.asdict(call) | {"arguments": parsed(call.arguments)} for call in reply.calls]
    for call, fields in zip(calls, wanted if isinstance(wanted, list) else [], strict=False):
        for key in list(call):
            if key not in fields:
                del call[key]
            elif matches(parsed(fields[key]) if key == "arguments" else fields[key], call[key]):
                call[key] = fields[key]
    return calls
