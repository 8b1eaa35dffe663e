"""Checks what a client sent, and what it made of the replies."""

from collections.abc import Iterator, Sequence
from typing import Any

from wetcheck.catalog.client_cases import ClientCase, Whole
from wetcheck.checks.matching import shown
from wetcheck.clients.protocol import Ended, Job, decoded
from wetcheck.clients.watching import Watched
from wetcheck.judge.breach_log import from_first_difference
from wetcheck.judge.judgement import Breach
from wetcheck.proxy.copies import Copy
from wetcheck_io.printable import one_line

# A timer may fire a little early.
_EARLY_SECONDS = 0.1


def of_requests(job: Job, watched: Watched, logged: Sequence[Any]) -> Iterator[tuple[int, Breach]]:
    """`logged` are the POST requests as our server read them. Each breach comes with the index of its exchange."""
    name = "client.requests.valid"
    if not watched.copies:
        yield 0, Breach(name, "the client sent no request", required="a request", got=_described(watched.ended))
    for index, request in enumerate(logged[: len(watched.copies)]):
        if request.error and not request.messages:
            got = one_line(f"{request.status}: {request.error.message}", 400)
            yield index, Breach(name, "our server refuses the request", "request", required="a valid one", got=got)
            return
    if logged:
        first, name = logged[0], "client.requests.faithful"
        texts = [message.text for message in first.messages if message.role == "user"]
        compared = [
            ("API", job.api, first.api),
            ("model", job.model, first.model),
            ("stream", job.stream, first.stream),
        ]
        compared.append(("text", job.user, job.user if any(job.user in text for text in texts) else first.user))
        for tool in job.tools:
            is_sent = any(each.endswith(tool["name"]) for each in first.tools) and _holds(
                first.body, tool["parameters"]
            )
            compared.append(("tools", tool, tool if is_sent else first.body.get("tools")))
        for what, required, got in compared:
            if required != got:
                yield (
                    0,
                    Breach(name, f"the request differs from the job in its {what}", what, None, *_both(required, got)),
                )


def of_ending(case: ClientCase, watched: Watched) -> Iterator[tuple[int, Breach]]:
    requirement, ended, copies = case.entry.covers, watched.ended, watched.copies
    difference = difference_from(case.entry.reply, ended, len(copies) > 1) if ended.how == "reply" else None
    if ended.how == "no result":
        yield 0, Breach("client.ends", "the client crashes or hangs", required="a result", got=_described(ended))
    elif requirement.startswith(("client.reads.", "client.requests.")):
        requirement = "client.reads.reply" if requirement.startswith("client.requests.") else requirement
        if ended.how == "error":
            yield (
                0,
                Breach(requirement, "the client fails on a legal reply", required="the reply", got=_described(ended)),
            )
        elif difference:
            yield 0, Breach("client.reads.exactly", "the caller gets another reply than was sent", *difference)
    elif ended.how == "reply" and ended.finish not in ("length", "filtered") and difference:
        requirement = "client.reports.error" if requirement.startswith("client.retries.") else requirement
        required = "an error, `length`, `filtered`, or the whole reply after another try"
        yield (
            0,
            Breach(requirement, "the client passes it off as a whole reply", required=required, got=_described(ended)),
        )
    if len(copies) > 1:
        yield from _of_retry(case.entry.covers, *copies[:2])


def difference_from(whole: Whole, ended: Ended, went_on: bool) -> tuple[str, None, str, str] | None:
    """Where a result differs from the reply, as a breach states it. An agent that `went_on` has a later text."""
    calls = [(call.name, call.arguments) for call in whole.calls]
    text = ended.text if calls and went_on else whole.text
    compared: list[tuple[str, Any, Any]] = [("text", text, ended.text), ("calls", calls, ended.calls)]
    compared.append(("finish", "calls" if calls else "stop", ended.finish))
    return next(((what, None, *_both(required, got)) for what, required, got in compared if required != got), None)


def _of_retry(requirement: str, first: Copy, second: Copy) -> Iterator[tuple[int, Breach]]:
    response = first.exchange.response
    # A client may answer a refusal with a simpler request.
    if requirement == "client.retries.not-refusals" and _asked(first) == _asked(second):
        yield (
            1,
            Breach(requirement, f"the client tries again after a {response.status}", required="one request", got="two"),
        )
    waited = second.exchange.started - first.exchange.started - response.head_seconds
    if (
        requirement == "client.retries.after"
        and waited < (asked := float(response.headers["retry-after"])) - _EARLY_SECONDS
    ):
        message = "the client tries again before Retry-After has passed"
        yield 1, Breach(requirement, message, required=f"{asked:g} s", got=f"{waited:.1f} s")


def _asked(copy: Copy) -> object:
    request = copy.exchange.request
    return decoded(request.body.decode(errors="replace")), request.headers.get("anthropic-beta")


def _holds(value: Any, schema: Any) -> bool:
    """Whether the schema stands anywhere in the value. A client may add to it, as for strict mode."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return _covers(value, schema) or any(_holds(each, schema) for each in inner)


def _covers(value: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(value, dict) and all(_covers(value.get(key), item) for key, item in part.items())
    return isinstance(value, list) and all(item in value for item in part) if isinstance(part, list) else value == part


def _both(required: Any, got: Any) -> tuple[str, str]:
    if isinstance(required, str) and isinstance(got, str):
        required, got = from_first_difference(required, got)
    return shown(required), shown(got)


def _described(ended: Ended) -> str:
    if ended.how != "reply":
        return one_line(ended.reason, 400)
    return shown({"text": ended.text, "calls": ended.calls, "finish": ended.finish})
