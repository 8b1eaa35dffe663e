"""Checks how a real client's job ended against what was on the wire, and against what the operator did."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from wetcheck.catalog.jobs import JobEntry
from wetcheck.checks.attempt import BUSY
from wetcheck.checks.matching import shown
from wetcheck.clients.protocol import comparable, decoded
from wetcheck.clients.watching import Watched
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.operators.adapter import Seen
from wetcheck_io.printable import one_line

TOO_SLOW = "the model did not answer this client in time (--timeout)"
_ABOUT_LENGTH = ("context", "too long", "too many tokens")


@dataclass
class JobFacts:
    job: JobEntry
    watched: Watched
    replies: Sequence[Reply]  # one for each copy
    is_scripted: bool
    seen: list[Seen] = field(default_factory=list)

    @property
    def status(self) -> int:
        return self.watched.copies[-1].exchange.response.status

    @property
    def calls(self) -> list[tuple[str, Any]]:
        """Those on the wire that name one of the job's tools."""
        calls = [comparable(call.name, call.arguments) for reply in self.replies for call in reply.calls]
        return [call for call in calls if call[0] in self.job.tools]

    @property
    def values(self) -> list[Any]:
        """Structured output comes as text, or as a call to a tool that the client made up for it."""
        return [decoded(text) for each in self.replies for text in (each.text, *(c.arguments for c in each.calls))]


def why_blocked(facts: JobFacts) -> str:
    is_busy = facts.status in BUSY and facts.watched.ended.how != "reply"
    return f"the target was busy or offline ({facts.status})" if is_busy else ""


def why_not_shown(facts: JobFacts) -> str:
    """A model cannot be told what to answer. What it chooses is no fault of its server or of the client."""
    job, last, error = facts.job, facts.replies[-1], facts.replies[-1].error
    if facts.is_scripted:
        return ""
    if error and facts.status in (400, 413) and any(words in error.message.lower() for words in _ABOUT_LENGTH):
        return "the client's prompt is too long for the model"
    if facts.watched.copies[-1].caller_left and facts.watched.ended.how == "no result":
        return TOO_SLOW
    if facts.status != 200 or not last.finish:
        return ""
    if any(
        each.finish in ("length", "filtered") or (each.finish and not (each.text or each.calls))
        for each in facts.replies
    ):
        return "the model's reply is empty, declined or cut off"
    if job.kind == "structured":
        fits = any(isinstance(value, dict) and value.keys() == job.arguments.keys() for value in facts.values)
        return "" if fits else "the model did not give the structure"
    if job.kind == "tool_loop" and not any(
        isinstance(given, dict) and given.keys() == job.arguments.keys() for _, given in facts.calls
    ):
        return "the model made no usable call"
    is_stray = sum(len(each.calls) for each in facts.replies) > len(facts.calls)
    return "the model made other calls than the job has" if last.calls or is_stray else ""


def breaches(facts: JobFacts) -> list[tuple[int, Breach]]:
    """Each with the index of its exchange."""
    ended, last = facts.watched.ended, len(facts.replies) - 1
    refused = [index for index, copy in enumerate(facts.watched.copies) if copy.exchange.response.status >= 300]
    if ended.how != "reply":
        if last in refused:
            return [(last, _refusal("client.served", "the client is refused", facts, last))]
        got = one_line(ended.reason, 400)
        return [(last, Breach("client.reads-reply", "the client fails", required="the reply", got=got))]
    found = [(last, breach) for breach in _differences(facts)]
    if refused and facts.watched.copies[refused[0]].exchange.response.status not in BUSY:
        message = "the client is refused, and is served when it tries again"
        found.append((refused[0], _refusal("client.served-at-once", message, facts, refused[0])))
    return found


def _refusal(requirement: str, message: str, facts: JobFacts, index: int) -> Breach:
    error, status = facts.replies[index].error, facts.watched.copies[index].exchange.response.status
    got = one_line(f"{status}: {error.message}" if error else str(status), 400)
    return Breach(requirement, message, "status", required="200 and a reply", got=got)


def _differences(facts: JobFacts) -> list[Breach]:
    job, ended, text = facts.job, facts.watched.ended, facts.replies[-1].text
    to_caller, from_operator = "client.agrees", "operator.reply-delivered"
    # For each comparison: the requirement, what is compared, what it should be, and what it is.
    compared: list[tuple[str, str, Any, Any]]
    if job.kind == "structured":
        value = decoded(ended.text)
        on_wire = value if value in facts.values else next(filter(None, facts.values[::-1]), None)
        compared = [(to_caller, "value", on_wire, value), (from_operator, "value", job.arguments, on_wire)]
    else:
        # Clients differ in the white space that they put around a text, and between its blocks.
        compared = [(to_caller, "text", " ".join(text.split()), " ".join(ended.text.split()))]
        compared += [(to_caller, "calls", facts.calls, ended.calls), (from_operator, "text", job.answer, text.strip())]
        compared += [(from_operator, "calls", [(name, job.arguments) for name in job.tools], facts.calls)]
    sides = {to_caller: "the client's caller gets", from_operator: "the wire has"}
    found = [
        Breach(
            requirement,
            f"{sides[requirement]} other {what}".replace("other value", "another value"),
            what,
            None,
            shown(required),
            shown(got),
        )
        for requirement, what, required, got in compared
        if required != got and (requirement == to_caller or facts.is_scripted)
    ]
    earlier = job.tool_result or job.first_answer
    if earlier and len(facts.seen) > 1 and not any(earlier in message.text for message in facts.seen[-1].messages):
        message = "the operator does not see the whole conversation"
        found.append(Breach("operator.sees-request", message, "history", required=shown(earlier), got="nothing"))
    return found
