"""Judges an exchange from the outside in: ending, status and label, then the body by its API."""

import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from wetcheck.exchange import Api, Exchange, Response
from wetcheck.judge import (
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
from wetcheck.judge.breach_log import NOTHING, BreachLog, Words
from wetcheck.judge.framing import LABELS, Form
from wetcheck.judge.judgement import Judgement, Refusal, Reply
from wetcheck.judge.parsed_request import ParsedRequest, read
from wetcheck.judge.values import as_object, parse, parse_or_none

_BODIES: dict[Api, Callable[[Any, ParsedRequest, BreachLog], Reply]] = {
    "chat": chat.body,
    "responses": responses.body,
    "messages": messages.body,
    "count_tokens": messages.token_count,
    "models": models.body,
    "embeddings": embeddings.body,
    "ollama": ollama.body,
}
_STREAMS: dict[Api, Callable[[bytes, ParsedRequest, BreachLog], Reply]] = {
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
    response, log = exchange.response, BreachLog()
    api, route = routes.find(exchange.request)
    request = read(api, route, exchange.request, limits) if api else None
    if response.ending != "complete":
        log.add("http.complete", _ENDINGS[response.ending], f"after {len(response.body):,} bytes")
        reply = Reply()
    elif response.status >= 400:
        reply = _failure(response, request, log)
    elif request is None or response.status == 304 or (response.status >= 300 and "location" in response.headers):
        reply = Reply(document=parse_or_none(response.body))
    else:
        log.same("http.status", "the status is neither 200 nor an error", "status", 200, response.status)
        reply = _success(response, request, log)
        if api in ("chat", "responses"):
            times.check(reply.document, exchange.started, log)
    if request:
        leaks.check(exchange, log)
    return Judgement(api, bool(request and request.stream), reply, log.breaches)


def _opening(response: Response) -> str:
    return response.body[:300].decode(errors="replace").strip()


def _failure(response: Response, request: ParsedRequest | None, log: BreachLog) -> Reply:
    document = parse_or_none(response.body)
    if document is None:
        if request:
            requirement, got = f"errors.{errors.vendor(request, None)}.envelope", _opening(response) or NOTHING
            log.add(requirement, f"the body of a {response.status} is not JSON", "", Words("an error object"), got)
        return Reply(error=Refusal(_opening(response)))
    if request is None:
        return Reply(error=errors.refusal(document), document=document)
    _check_label(response, "json", log)
    presence.check_error(response, document, request, log)
    framing.check_names(response.body.decode("utf-8-sig"), log)
    return Reply(error=errors.check(document, response.status, request, log), document=document)


def _success(response: Response, request: ParsedRequest, log: BreachLog) -> Reply:
    if request.api == "ollama" and request.route in ollama.SILENT:
        return Reply()
    found = framing.form(response)
    streaming: Form = "lines" if request.api == "ollama" else "sse"
    due = streaming if request.stream or (request.stream is None and found == streaming) else "json"
    if request.api == "ollama" and found == "json" and _loads_only(request):
        due = "json"
    if found == due:
        _check_label(response, due, log)
    else:
        _note_other_form(response, found, due, log)
    if found == "json":
        reply = _document(response, request, log)
    elif found == streaming and (request.stream is not False or request.api in ("chat", "responses", "messages")):
        reply = _STREAMS[request.api](response.body, request, log if found == due else BreachLog())
        presence.check_stream(response, log)
    else:
        return Reply()
    if request.api in ("messages", "count_tokens") and reply.document and not reply.error:
        log.at(None)
        usage.check_marked_approximate(response.headers, log)
    return reply


def _loads_only(request: ParsedRequest) -> bool:
    """Ollama answers a request that only loads a model with one document, streamed or not."""
    return request.route in ("chat", "generate") and not (request.body.get("messages") or request.body.get("prompt"))


def _note_other_form(response: Response, found: Form, due: Form, log: BreachLog) -> None:
    label = framing.label(response)
    if label != LABELS[due]:
        what = "an HTML page" if label == "text/html" else _FORMS.get(found, "something else")
        message = f"the reply is {what}, not {_FORMS[due]}"
        log.add("http.content-type", message, _CONTENT_TYPE, LABELS[due], label or NOTHING)
    else:
        requirement = "sse.field" if due == "sse" and found != "other" else "http.content-type"
        log.add(requirement, f"the body is not {_FORMS[due]}, as its label says", "", got=_opening(response))


def _check_label(response: Response, due: Form, log: BreachLog) -> None:
    header = response.headers.get("content-type", "")
    charset = _CHARSET.search(header.lower())
    if framing.label(response) != LABELS[due]:
        log.add("http.content-type", f"{_FORMS[due]} is mislabelled", _CONTENT_TYPE, LABELS[due], header or NOTHING)
    elif charset[1] not in ("utf-8", "utf8") if charset else due == "sse" and not response.body.isascii():
        message = "some HTTP libraries will not decode the body as UTF-8"
        log.add("http.charset", message, _CONTENT_TYPE, f"{LABELS[due]}; charset=utf-8", header)


def _document(response: Response, request: ParsedRequest, log: BreachLog) -> Reply:
    try:
        document = parse(response.body.decode())
    except ValueError as error:
        log.add("http.json", "the body is not JSON", "", Words(f"JSON ({error})"), _opening(response) or NOTHING)
        return Reply()
    framing.check_names(response.body.decode(), log)
    # A Response may fail and still be a Response.
    if as_object(document).get("error") and not (request.api == "responses" and "output" in document):
        log.add("http.status", "an error is sent as a success", "status", Words("4xx or 5xx"), response.status)
        return Reply(error=errors.refusal(document), document=document)
    return _BODIES[request.api](document, request, log)
