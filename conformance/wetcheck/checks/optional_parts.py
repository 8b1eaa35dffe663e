"""Open Responses lets a server go without a WebSocket, compaction or storage. One that does breaks nothing."""

import re

from wetcheck.checks.attempt import Attempt
from wetcheck.checks.matching import at
from wetcheck.judge.judgement import Breach, Reply

_NO_SUCH_ROUTE = (404, 405, 501)


def not_offered(attempt: Attempt, reply: Reply, earlier: Reply | None) -> Breach | None:
    """A breach that the profile lists as `unsupported`, if the response shows that the server lacks such a part."""
    send, response = attempt.outgoing.send, attempt.trace.response
    if attempt.must_fail or attempt.found_target_busy or reply.error is None:
        return None
    said = f"{reply.error.param} {reply.error.message}"
    if send.get("websocket"):
        part = "" if response.body else "websocket"
    elif attempt.outgoing.is_compaction:
        part = "compaction" if response.status in _NO_SUCH_ROUTE else ""
    else:
        refuses_to_store = (attempt.outgoing.body or {}).get("store") is True and re.search(r"\bstor", said, re.I)
        did_not_store = (
            send.get("resend") in ("nothing", "references") and earlier and not at(earlier.document, "/store")
        )
        part = "storage" if 400 <= response.status < 500 and (refuses_to_store or did_not_store) else ""
    if not part:
        return None
    got = f"{response.status}: {reply.error.message[:200]}"
    return Breach(
        f"open-responses.offers.{part}", "the server does not offer it", "status", None, "200 and a reply", got
    )
