"""Open Responses lets a server go without a WebSocket, compaction or storage. One that does breaks nothing."""

import re

from wetcheck.checks.attempt import Attempt
from wetcheck.checks.matching import at
from wetcheck.judge.judgement import Breach, Reply

_NO_SUCH_ROUTE = (404, 405, 501)


def not_offered(attempt: Attempt, reply: Reply, earlier: Reply | None) -> Breach | None:
    """A breach that the profile lists as `unsupported`, if the response shows that the server lacks such a part."""
    trace = attempt.trace
    if attempt.must_fail or attempt.found_target_busy or not (part := _lacking(attempt, reply, earlier)):
        return None
    got = f"{trace.response.status}: {reply.error.message[:200]}" if reply.error else trace.problem
    message = "the server does not offer it"
    return Breach(f"open-responses.offers.{part}", message, "status", None, "200 and a reply", got)


def _lacking(attempt: Attempt, reply: Reply, earlier: Reply | None) -> str:
    outgoing, response, websocket = attempt.outgoing, attempt.trace.response, attempt.trace.websocket
    if websocket:
        # Some servers turn the handshake down by hanging up.
        return "websocket" * (not websocket.was_opened and response.ending != "timeout")
    if outgoing.is_compaction:
        return "compaction" * (response.status in _NO_SUCH_ROUTE)
    if not (reply.error and 400 <= response.status < 500):
        return ""
    if outgoing.send.get("resend") in ("nothing", "references") and earlier:
        return "storage" * (at(earlier.document, "/store") is False)
    names_storage = re.search(r"\bstor", f"{reply.error.param} {reply.error.message}", re.I)
    return "storage" if names_storage and (outgoing.body or {}).get("store") is True else ""
