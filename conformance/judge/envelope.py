"""Judges an exchange from the outside in: ending, status and label, then the body by its API."""

import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from conformance.exchange import Api, Exchange, Response
from conformance.judge import (
    chat,
    chat_stream,
    embeddings,
    errors,
    framing,
    leaks,
    messages,
    messages_stream,
    models,
    ollama,
    presence,
    responses,
    responses_stream,
    routes,
    times,
    usage,
)
from conformance.judge.asked import Asked, read
from conformance.judge.framing import LABELS, Form
from conformance.judge.judgement import Judgement, Refusal, Reply
from conformance.judge.notes import NOTHING, Notes, Words
from conformance.judge.values import as_object, parse, parse_or_none

_BODIES: dict[Api, Callable[[Any, Asked, Notes], Reply]] = {
    "chat": chat.body,
    "responses": responses.body,
    "messages": messages.body,
    "count_tokens": messages.token_count,
    "models": models.body,
    "embeddings": embeddings.body,
    "ollama": ollama.body,
}
_STREAMS: dict[Api, Callable[[bytes, Asked, Notes], Reply]] = {
    "chat": chat_stream.stream,
    "responses": responses_stream.stream,
    "messages": messages_stream.stream,
    "ollama": ollama.stream,
}
_ENDINGS = {
    "cut": "the connection broke in the middle of the response",
    "timeout": "the response did not end in time",
    "oversize": "the response is larger than the limit on what is read",
}
_FORMS = {"json": "one JSON document", "sse": "an event stream", "lines": "lines of JSON"}
_CHARSET = re.compile(r'charset\s*=\s*"?([^\s";,]*)')
_CONTENT_TYPE = "header content-type"


def judge(exchange: Exchange, limits: Mapping[str, int] = MappingProxyType({})) -> Judgement:
    """Every requirement that the exchange breaks, under any profile. `limits` may hold `calls`."""
    response, notes = exchange.response, Notes()
    api, route = routes.find(exchange.request)
    asked = read(api, route, exchange.request, limits) if api else None
    if response.ending != "complete":
        notes.add("http.complete", _ENDINGS[response.ending], f"after {len(response.body):,} bytes")
        reply = Reply()
    elif response.status >= 400:
        reply = _failure(response, asked, notes)
    elif asked is None or response.status == 304 or (response.status >= 300 and "location" in response.headers):
        reply = Reply(document=parse_or_none(response.body))
    else:
        notes.same("http.status", "the status is neither 200 nor an error", "status", 200, response.status)
        reply = _success(response, asked, notes)
        if api in ("chat", "responses"):
            times.check(reply.document, exchange.started, notes)
    if asked:
        leaks.check(exchange, notes)
    return Judgement(api, bool(asked and asked.stream), reply, notes.breaches)


def _opening(response: Response) -> str:
    return response.body[:300].decode(errors="replace").strip()


def _failure(response: Response, asked: Asked | None, notes: Notes) -> Reply:
    document = parse_or_none(response.body)
    if document is None:
        if asked:
            requirement, got = f"errors.{errors.vendor(asked, None)}.envelope", _opening(response) or NOTHING
            notes.add(requirement, f"the body of a {response.status} is not JSON", "", Words("an error object"), got)
        return Reply(error=Refusal(_opening(response)))
    if asked is None:
        return Reply(error=errors.refusal(document), document=document)
    _check_label(response, "json", notes)
    presence.check_error(response, document, asked, notes)
    framing.check_names(response.body.decode("utf-8-sig"), notes)
    return Reply(error=errors.check(document, response.status, asked, notes), document=document)


def _success(response: Response, asked: Asked, notes: Notes) -> Reply:
    if asked.api == "ollama" and asked.route in ollama.SILENT:
        return Reply()
    found = framing.form(response)
    streaming: Form = "lines" if asked.api == "ollama" else "sse"
    due = streaming if asked.stream or (asked.stream is None and found == streaming) else "json"
    if asked.api == "ollama" and found == "json" and _loads_only(asked):
        due = "json"
    if found == due:
        _check_label(response, due, notes)
    else:
        _note_other_form(response, found, due, notes)
    if found == "json":
        reply = _document(response, asked, notes)
    elif found == streaming and (asked.stream is not False or asked.api in ("chat", "responses", "messages")):
        reply = _STREAMS[asked.api](response.body, asked, notes if found == due else Notes())
        presence.check_stream(response, notes)
    else:
        return Reply()
    if asked.api in ("messages", "count_tokens") and reply.document and not reply.error:
        notes.at(None)
        usage.check_marked_approximate(response.headers, notes)
    return reply


def _loads_only(asked: Asked) -> bool:
    """Ollama answers a request that only loads a model with one document, streamed or not."""
    return asked.route in ("chat", "generate") and not (asked.body.get("messages") or asked.body.get("prompt"))


def _note_other_form(response: Response, found: Form, due: Form, notes: Notes) -> None:
    label = framing.label(response)
    if label != LABELS[due]:
        what = "an HTML page" if label == "text/html" else _FORMS.get(found, "something else")
        message = f"the reply is {what}, not {_FORMS[due]}"
        notes.add("http.content-type", message, _CONTENT_TYPE, LABELS[due], label or NOTHING)
    else:
        requirement = "sse.field" if due == "sse" and found != "other" else "http.content-type"
        notes.add(requirement, f"the body is not {_FORMS[due]}, as its label says", "", got=_opening(response))


def _check_label(response: Response, due: Form, notes: Notes) -> None:
    header = response.headers.get("content-type", "")
    charset = _CHARSET.search(header.lower())
    if framing.label(response) != LABELS[due]:
        notes.add("http.content-type", f"{_FORMS[due]} is mislabelled", _CONTENT_TYPE, LABELS[due], header or NOTHING)
    elif charset[1] not in ("utf-8", "utf8") if charset else due == "sse" and not response.body.isascii():
        message = "some HTTP libraries will not decode the body as UTF-8"
        notes.add("http.charset", message, _CONTENT_TYPE, f"{LABELS[due]}; charset=utf-8", header)


def _document(response: Response, asked: Asked, notes: Notes) -> Reply:
    try:
        document = parse(response.body.decode())
    except ValueError as error:
        notes.add("http.json", "the body is not JSON", "", Words(f"JSON ({error})"), _opening(response) or NOTHING)
        return Reply()
    framing.check_names(response.body.decode(), notes)
    # A Response may fail and still be a Response.
    if as_object(document).get("error") and not (asked.api == "responses" and "output" in document):
        notes.add("http.status", "an error is sent as a success", "status", Words("4xx or 5xx"), response.status)
        return Reply(error=errors.refusal(document), document=document)
    return _BODIES[asked.api](document, asked, notes)
