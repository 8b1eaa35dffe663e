"""Cuts an exchange down to what a verdict and a reproduction need.

A list of what is secret would always be too short, so these lists say what stays.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from wetcheck.drivers.additions import CREDENTIAL_HEADERS
from wetcheck.exchange import Exchange, Request
from wetcheck.judge import frames
from wetcheck.judge.judgement import Reply
from wetcheck.outcome.redaction import MASK, Redactor
from wetcheck.results import Finding

REMOVED = "removed"
_REQUEST_HEADERS = ("content-type", "anthropic-version", "anthropic-beta", "openai-beta", *CREDENTIAL_HEADERS)
_RESPONSE_HEADERS = re.compile(
    r"content-(type|length)|cache-control|location|retry-after(-ms)?|x-should-retry|x-wetware-token-counting"
)
_PARAMETERS = ("beta", "api-version", "stream", "limit", "order", "after", "before", "after_id", "before_id")
# The members of a request whose texts decide the reply. Of any other, only the numbers and the form stay.
_FIELDS = re.compile(
    r"model|messages|input|instructions|system|prompt|suffix|prediction|tools|tool_choice|functions|function_call"
    r"|response_format|text|format|output_config|output_format|encoding_format|modalities|verbosity|include|truncation"
    r"|stop|stop_sequences|reasoning|reasoning_effort|thinking|think|service_tier|options|keep_alive"
    r"|previous_response_id|source|destination"
)
# The members of a tool that describe it. A hosted tool also has addresses, headers and tokens.
_TOOL_FIELDS = re.compile(
    r"type|name|description|function|custom|parameters|input_schema|format|tools|cache_control|allowed_\w+"
    r"|server_label|require_approval|search_context_size"
)
_URL = re.compile(r"(?P<scheme>[^/?#]*//)?(?:[^/?#]*@)?(?P<place>[^?#]*)(?:\?(?P<query>[^#]*))?")


def foreign_request(request: Request) -> tuple[Request, list[str]]:
    """For a request that another program sent. Also gives the texts that were taken out of its body."""
    headers = {name: value for name, value in request.headers.items() if name in _REQUEST_HEADERS}
    removed: list[str] = []
    try:
        document = json.loads(request.body)
        kept = _members(document, _FIELDS, removed)
        if isinstance(tools := kept.get("tools") if isinstance(kept, dict) else None, list):
            kept["tools"] = [_members(tool, _TOOL_FIELDS, removed) for tool in tools]
        body = json.dumps(kept, ensure_ascii=False).encode(errors="replace") if removed else request.body
    except (ValueError, RecursionError):
        body = request.body  # its very bytes may be why it was refused
    return Request(request.method, _url(request.url), headers, body), removed


def stored(exchange: Exchange, reply: Reply, findings: Sequence[Finding], *redactors: Redactor) -> Exchange:
    """The exchange as an output may hold it. The request must be our own, or come from `foreign_request`."""
    request, response = exchange.request, exchange.response
    named = {finding.where.removeprefix("header ") for finding in findings}
    came = {
        name: _url(value) if name == "location" else value
        for name, value in response.headers.items()
        if _RESPONSE_HEADERS.fullmatch(name) or (name in named and name != "set-cookie")
    }
    sent = {name: _masked(value) if name in CREDENTIAL_HEADERS else value for name, value in request.headers.items()}
    sent.pop("cookie", None)
    request, response = replace(request, headers=sent), replace(response, headers=came)
    for redactor in redactors:
        body = _bytes(response.body, redactor)
        # A stream may hold a secret in pieces that are too short to find.
        joined = f"{reply.text} {reply.thinking} {reply.calls} {reply.document if body == response.body else ''}"
        if redactor.finds(joined) and frames(response):
            body = b"withheld: it spells out a key in pieces"
        sent, came = redactor.value(request.headers), redactor.value(response.headers)
        request = Request(request.method, redactor.text(request.url), sent, _bytes(request.body, redactor))
        response = replace(response, headers=came, body=body)
    return replace(exchange, request=request, response=response)


def _members(value: Any, kept: re.Pattern[str], removed: list[str]) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: item if kept.fullmatch(name) else _without_texts(item, removed) for name, item in value.items()}


def _without_texts(value: Any, removed: list[str]) -> Any:
    if isinstance(value, str):
        removed.append(value)
        return REMOVED
    if isinstance(value, dict):
        return {name: _without_texts(item, removed) for name, item in value.items()}
    return [_without_texts(item, removed) for item in value] if isinstance(value, list) else value


def _url(url: str) -> str:
    parts = _URL.match(url)
    assert parts  # each of its parts may be empty
    pairs = [pair.partition("=") for pair in (parts["query"] or "").split("&")]
    query = "&".join(
        f"{name}={value if name in _PARAMETERS else REMOVED}" for name, has_value, value in pairs if has_value
    )
    return f"{parts['scheme'] or ''}{parts['place']}?{query}".removesuffix("?")


def _bytes(body: bytes, redactor: Redactor) -> bytes:
    return redactor.text(body.decode("latin-1")).encode("latin-1")


def _masked(credential: str) -> str:
    """A key that a scenario made wrong on purpose stays, so that the request can be sent again."""
    scheme, _, secret = credential.partition(" ")
    if re.fullmatch(r"(Bearer ?)?(wrong-0+)?", credential):
        return credential
    return f"{scheme} {MASK}" if secret and scheme.lower() in ("bearer", "basic") else MASK
