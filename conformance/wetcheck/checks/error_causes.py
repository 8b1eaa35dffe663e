"""Reads what an error gives as its cause, so that it passes only where that can be the scenario's reason."""

import re
from typing import Literal

from wetcheck.checks.attempt import Attempt
from wetcheck.judge.judgement import ApiError

ErrorCause = Literal["timeout", "key", "account", "model", "busy"]

# A text has the first cause that fits it. Underscores count as spaces, so that these also fit a type or a code.
_WORDS: dict[ErrorCause, re.Pattern[str]] = {
    "timeout": re.compile(
        r"time[ds]?[ -]?out|deadline|(in|out of) time\b|time (ran|has run|limit|is up)|too long to"
        r"|(answer|respon|repl|submi)\w* .{0,30}(within|after|before)|request .{0,20}expired|waited"
    ),
    "key": re.compile(r"\bapi[ -]?key\b|authenticat|unauthori[sz]ed|credentials|(invalid|expired|revoked) (key|token)"),
    "account": re.compile(
        r"billing|credit balance|insufficient (quota|credit|fund|balance)|payment required|suspended"
    ),
    "model": re.compile(r"model not found|\bmodel\W+\S+ (does not exist|not found)|(unknown|no such) model"),
    "busy": re.compile(r"rate limit|too many requests|at capacity|overloaded|offline|(model|temporarily) unavailable"),
}
# These speak of the caller or of the connection, whatever the request holds.
_NEVER_OF_THE_REQUEST = (402, 407, 408, 421, 423, 425, 426, 451)
_NAMES_A_RESOURCE = re.compile(rb'id"|"conversation"|https?://')
_SMALL_BODY = 1024


def named_by(error: ApiError) -> set[ErrorCause]:
    texts = [text.lower().replace("_", " ") for text in (error.message[:2000], error.type, error.code) if text]
    found = (next((cause for cause, words in _WORDS.items() if words.search(text)), None) for text in texts)
    return {cause for cause in found if cause}


def cause_of(status: int, error: ApiError) -> str:
    """The one cause that a response gives. If it gives several, they are joined, and so equal none of them."""
    causes: set[str] = {*named_by(error)}
    return " and ".join(sorted(causes)) or ("timeout" if status in (408, 504) else "none that is known")


def is_for_another_reason(attempt: Attempt, error: ApiError | None, model: str) -> bool:
    """Whether a 4xx cannot be a refusal of what the scenario made wrong. `model` is the target's usual model."""
    status, send, body = attempt.trace.response.status, attempt.outgoing.send, attempt.trace.exchange.request.body
    causes = named_by(error) if error else set()
    if status != 400 and getattr(attempt.round_.status_expect(attempt.outgoing.api), "status", None) != "4xx":
        return False  # the scenario asks for this very status
    if status in _NEVER_OF_THE_REQUEST or "account" in causes:
        return True
    # The credentials, the address or the model may be the very thing that is wrong.
    if send.get("key", "valid") != "valid" or {"headers", "path", "method"} & send.keys():
        return False
    if "key" in causes:
        return True
    if "raw" not in send and (attempt.outgoing.body or {}).get("model") != model:
        return False
    if status in (404, 405, 410):
        return "model" in causes or not _NAMES_A_RESOURCE.search(body)
    return status == 403 or ("model" in causes and "raw" not in send) or (status == 413 and len(body) < _SMALL_BODY)
