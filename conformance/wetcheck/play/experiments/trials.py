"""What an experiment works with. A trial is one request, which is played and checked like any other."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from wetcheck.catalog.cases import Case
from wetcheck.catalog.language import Json
from wetcheck.judge.judgement import Breach
from wetcheck.play.case_record import PlayedRound
from wetcheck.play.context import RunContext
from wetcheck.play.symptoms import is_whole_reply

Words = dict[str, str]  # the values of placeholders


@dataclass(frozen=True)
class Trials:
    context: RunContext
    case: Case
    play: Callable[[Case, Words], Awaitable[PlayedRound]]


def with_round(case: Case, send: Json, **changes: Any) -> Case:
    """The case with more keys in its `send`, and other fields in its round."""
    round_ = case.scenario.rounds[0]
    return replace(case, scenario=replace(case.scenario, rounds=[replace(round_, send=round_.send | send, **changes)]))


def is_answered(played: PlayedRound) -> bool:
    return is_whole_reply(played.trace.response, played.checked.reply)


def said(played: PlayedRound) -> str:
    """All that the model wrote."""
    reply = played.checked.reply
    calls = (f"{call.name} {call.arguments or call.input}" for call in reply.calls)
    return "\n".join([reply.thinking, reply.text, *calls])


def with_breach(played: PlayedRound, breach: Breach) -> PlayedRound:
    """It replaces what the judge said of the same requirement, because an experiment knows more."""
    others = [each for each in played.checked.breaches if each.requirement != breach.requirement]
    return replace(played, checked=replace(played.checked, breaches=[breach, *others]))


def inconclusive(played: PlayedRound, reason: str) -> PlayedRound:
    disposition = replace(played.checked.disposition, inconclusive=played.checked.disposition.inconclusive or reason)
    return replace(played, checked=replace(played.checked, disposition=disposition))
