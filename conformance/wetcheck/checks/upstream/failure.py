"""When the upstream fails, the caller can tell, and can decide about retrying as it could have directly."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from wetcheck.checks import deltas
from wetcheck.checks.matching import shown
from wetcheck.checks.upstream import abilities
from wetcheck.exchange import Response
from wetcheck.judge.judgement import ApiError, Breach, Judgement
from wetcheck_io.printable import one_line

TOLD, RETRY, WAIT = "gateway.failure.told", "gateway.failure.retry", "gateway.failure.wait"
STATUS, CAUSE, REPEATED = "gateway.failure.status", "gateway.failure.cause", "gateway.failure.repeated"

_LAST_EVENT = re.compile(rb'data: ?\[DONE]|"type": ?"(message_stop|response\.completed|response\.incomplete)"')
# Pairs of the upstream's status and another that says the same. 502 is HTTP's own word for a failed upstream.
_SAME_STATUS = {(529, 503), (503, 529), (500, 502)}
# These are about the gateway's own key, so their details are not the caller's business.
_ABOUT_THE_KEY = (401, 403)


@dataclass(frozen=True)
class Side:
    """One side's response, judged as far as it came."""

    response: Response
    judgement: Judgement
    is_cut: bool

    @property
    def error(self) -> ApiError | None:
        return self.judgement.reply.error

    @property
    def has_unreadable_event(self) -> bool:
        return any(breach.requirement == "sse.data" for breach in self.judgement.breaches)

    @property
    def is_retried(self) -> bool:
        """As the official SDKs decide. They never retry an error that comes inside a stream."""
        status, told = self.response.status, self.response.headers.get("x-should-retry")
        if status < 400:
            return self.is_cut
        return told == "true" if told in ("true", "false") else status in (408, 409, 429) or status >= 500

    @property
    def summary(self) -> str:
        status, reply = self.response.status, self.judgement.reply
        if status >= 400:
            told = self.response.headers.get("x-should-retry")
            return f"{status} with x-should-retry: {told}" if told else str(status)
        if self.error:
            return f"{status} and then an error"
        if self.is_cut:
            return f"{status} and then a cut connection" if status else "a cut connection"
        if self.has_unreadable_event:
            return f"{status} and an event that is not JSON"
        return (
            f"{status} and a reply that ends for the reason `{reply.finish}`"
            if reply.finish
            else f"{status} and no error"
        )


def breaches(upstream: Side, caller: Side, times: int) -> Iterator[Breach]:
    """`times` is how often the upstream got the request."""
    if message := _why_caller_cannot_tell(upstream, caller):
        yield Breach(TOLD, message, "failure", None, f"an error, for the upstream's {upstream.summary}", caller.summary)
        return
    if upstream.response.status >= 400:
        yield from _status(upstream, caller)
        yield from _wait(upstream.response, caller.response)
    elif caller.response.status >= 400 and upstream.is_cut and not caller.is_retried:
        required = "a status that clients retry, such as 502"
        yield Breach(RETRY, "a cut connection becomes a final error", "retry", None, required, caller.summary)
    if upstream.error and caller.error and upstream.judgement.reply.document:
        yield from _cause(upstream, upstream.error, caller, caller.error)
    elif upstream.error and not caller.error:
        yield Breach(
            CAUSE, "the error is lost, and the connection cut", "error", None, upstream.summary, caller.summary
        )
    if times > 1:
        yield from _repeats(upstream, caller, times)


def _why_caller_cannot_tell(upstream: Side, caller: Side) -> str:
    if caller.error or (upstream.has_unreadable_event and (caller.has_unreadable_event or caller.is_cut)):
        return ""
    if caller.judgement.reply.finish or _LAST_EVENT.search(caller.response.body):
        return "a reply that failed is passed off as whole"
    # A stream that merely stops is no better and no worse than the upstream's, if that one merely stopped too.
    if not caller.is_cut and (upstream.is_cut or upstream.error):
        return "the response ends quietly, and client libraries raise no error"
    return ""


def _status(upstream: Side, caller: Side) -> Iterator[Breach]:
    sent, got = upstream.response.status, caller.response.status
    # The vendors give an empty account different statuses, and no retry helps with it.
    is_quota = sent == 402 or (upstream.error is not None and upstream.error.code == "insufficient_quota")
    if is_quota and upstream.judgement.api != caller.judgement.api and 400 <= got < 500:
        return
    if upstream.is_retried != caller.is_retried:
        message = "clients retry a final error" if caller.is_retried else "clients give up on an error that they retry"
        yield Breach(RETRY, message, "retry", None, upstream.summary, caller.summary)
    elif sent == 429 != got:
        yield Breach(
            RETRY, "a rate limit is reported as another error", "retry", None, upstream.summary, caller.summary
        )
    elif sent != got and (sent, got) not in _SAME_STATUS:
        yield Breach(STATUS, "the error has another status", "upstream status", None, str(sent), caller.summary)


def _wait(upstream: Response, caller: Response) -> Iterator[Breach]:
    asked, told = _wait_seconds(upstream), _wait_seconds(caller)
    # A gateway may round the time, and count it down. A date is so many seconds away as the response was slow.
    is_date = ":" in upstream.headers.get("retry-after", "")
    if asked is not None and caller.status >= 400 and (told is None or (abs(told - asked) > 1 and not is_date)):
        got = "no time that clients can read" if told is None else f"{told:g} s"
        required = upstream.headers["retry-after"] if is_date else f"{asked:g} s"
        yield Breach(
            WAIT, "the time to wait before a retry is lost or changed", "header retry-after", None, required, got
        )


def _wait_seconds(response: Response) -> float | None:
    """As the official SDKs read it, except that any date counts as 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            return float(response.headers[name]) * unit
    with contextlib.suppress(KeyError, ValueError, OverflowError):
        parsedate_to_datetime(response.headers["retry-after"])
        return 0
    return None


def _cause(upstream: Side, sent: ApiError, caller: Side, got: ApiError) -> Iterator[Breach]:
    status = upstream.response.status
    if status in _ABOUT_THE_KEY:
        return
    apis = {upstream.judgement.api, caller.judgement.api}
    can = [abilities.of(api) for api in apis]
    lost: list[tuple[str, str | None, str | None]] = []
    # A gateway may keep the text of a 5xx to itself, since it can tell of the upstream's insides.
    if 400 <= status < 500 and sent.message not in got.message:
        lost.append(("message", sent.message, got.message))
    if sent.code and all(each.has_error_codes for each in can) and sent.code not in (got.code, got.type):
        lost.append(("code", sent.code, got.code))
    blames_request = got.type == "invalid_request_error" != (sent.type or got.type) and not 400 <= status < 500
    # The type counts where no status or code says the same.
    only_type_tells = status < 400 and not sent.code
    fits_status = (
        can[0].error_type_follows_status and status == caller.response.status and sent.type != "invalid_request_error"
    )
    if (len(apis) == 1 and (only_type_tells or fits_status) and sent.type and sent.type != got.type) or blames_request:
        lost.append(("type", sent.type, got.type))
    for name, before, after in lost:
        yield Breach(CAUSE, f"the error's {name} is lost", f"/error/{name}", None, shown(before), shown(after))


def _repeats(upstream: Side, caller: Side, times: int) -> Iterator[Breach]:
    """Retries and fallbacks are a gateway's job, as long as they can help and the caller has seen nothing yet."""
    sent, got = deltas.content(upstream.response), deltas.content(caller.response)
    if doubled := next((kind for kind in got if len(got[kind]) > len(sent[kind]) > 0), None):
        message = "the request is retried in mid-stream, so the caller gets content twice"
        yield Breach(TOLD, message, "repeat", None, one_line(sent[doubled]), one_line(got[doubled]))
    is_too_long = upstream.error is not None and "context" in upstream.error.message  # a larger model may take it
    if upstream.response.status in (400, 422) and not upstream.is_retried and not is_too_long:
        yield Breach(REPEATED, "an invalid request is sent again", "repeat", None, "1 request", f"{times} requests")
