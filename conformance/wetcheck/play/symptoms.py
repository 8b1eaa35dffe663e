"""Describes a response just closely enough to tell whether the target still answers a request in the same way."""

from wetcheck.exchange import Response
from wetcheck.judge.framing import media_type
from wetcheck.judge.judgement import Reply
from wetcheck_io.printable import one_line

_OF_AN_API = ("application/json", "text/event-stream", "application/x-ndjson")


def is_whole_response(response: Response) -> bool:
    return 200 <= response.status < 300 and response.ending == "complete"


def is_whole_reply(response: Response, reply: Reply) -> bool:
    """Only a target that works can give one. An outage can give any other response."""
    return is_whole_response(response) and not reply.error and _has_answer(reply)


def kind_of_response(response: Response, reply: Reply) -> str:
    """Such as `401 (invalid_api_key)` or `502 as text/html`. It holds nothing that changes between requests."""
    if not response.status:
        return "a broken connection" if response.ending == "cut" else "no response"
    words, media = [str(response.status)], media_type(response)
    if media not in _OF_AN_API:
        words.append(f"as {one_line(media, 60)}" if media else "with no content type")
    elif reply.error and (name := reply.error.code or reply.error.type):
        words.append(f"({one_line(name, 60)})")
    elif response.status < 300 and not _has_answer(reply):
        words.append(f"with {'other content' if reply.document else 'no content'}")
    return " ".join(words + ["that ends early"] * (response.ending != "complete"))


def _has_answer(reply: Reply) -> bool:
    return bool(reply.finish and (reply.ids or reply.text or reply.calls))
