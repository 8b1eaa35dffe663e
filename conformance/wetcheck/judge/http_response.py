"""Judges an exchange from the outside in: how it ended, its status and content type, and then its body."""

import re
from collections.abc import Mapping
from types import MappingProxyType

from wetcheck.exchange import Exchange, Response
from wetcheck.judge import errors, framing, leaks, presence, prompt_size, routes, times, unasked, usage
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description
from wetcheck.judge.framing import MEDIA_TYPES, Form
from wetcheck.judge.judgement import ApiError, Judgement, Reply
from wetcheck.judge.values import as_object, parse, parse_or_none
from wetcheck.judge.wire_format import ParsedRequest

_ENDINGS = {
    "cut": "the connection broke in the middle of the response",
    "timeout": "the response did not end in time",
    "oversize": "the response is larger than the limit on what is read",
}
_FORMS = {"json": "one JSON document", "sse": "an event stream", "lines": "lines of JSON"}
_CHARSET = re.compile(r'charset\s*=\s*"?([^\s";,]*)')
_CONTENT_TYPE = "header content-type"


def judge(
    exchange: Exchange, limits: Mapping[str, int] = MappingProxyType({}), open_responses: bool = False
) -> Judgement:
    """Every requirement that the exchange breaks, under any profile. `limits` may hold `calls`.

    With `open_responses`, that specification says what a Response is, in place of OpenAI's documents.
    """
    response, log = exchange.response, BreachLog()
    request = routes.parse_request(exchange.request, limits, open_responses)
    if response.ending != "complete":
        log.add("http.complete", _ENDINGS[response.ending], f"after {len(response.body):,} bytes")
        reply = Reply()
    elif request and request.format.is_websocket and request.format.read_stream:
        reply = request.format.read_stream(response.body, request, log)
        _check_reply(exchange, reply, request, log)
    elif response.status >= 400:
        reply = _failure(response, request, log)
    elif request is None or response.status == 304 or (response.status >= 300 and "location" in response.headers):
        reply = Reply(document=parse_or_none(response.body))
    else:
        log.same("http.status", "the status is neither 200 nor an error", "status", 200, response.status)
        reply = _success(response, request, log)
        _check_reply(exchange, reply, request, log)
    if request:
        leaks.check(exchange, log)
    return Judgement(request.format.api if request else None, bool(request and request.stream), reply, log.breaches)


def _check_reply(exchange: Exchange, reply: Reply, request: ParsedRequest, log: BreachLog) -> None:
    if request.format.has_unix_times:
        times.check(reply.document, exchange.started, log)
    log.at(None)
    unasked.check(exchange.response, reply, request, log)
    prompt_size.check(reply, request, log)


def _opening(response: Response) -> str:
    return response.body[:300].decode(errors="replace").strip()


def _failure(response: Response, request: ParsedRequest | None, log: BreachLog) -> Reply:
    document = parse_or_none(response.body)
    if document is None:
        if request:
            requirement, got = f"errors.{errors.vendor(request, None)}.envelope", _opening(response) or NOTHING
            log.add(
                requirement, f"the body of a {response.status} is not JSON", "", Description("an error object"), got
            )
        return Reply(error=ApiError(_opening(response)))
    if request is None:
        return Reply(error=errors.read_error(document), document=document)
    _check_content_type(response, "json", log)
    presence.check_error(response, document, request, log)
    framing.check_names(response.body.decode("utf-8-sig"), log)
    return Reply(error=errors.check(document, response.status, request, log), document=document)


def _success(response: Response, request: ParsedRequest, log: BreachLog) -> Reply:
    if not request.expects_body:
        return Reply()
    wire_format = request.format
    found, streaming = framing.form(response), wire_format.stream_form
    due = streaming if request.stream or (request.stream is None and found == streaming) else "json"
    if found == "json" and request.may_skip_stream:
        due = "json"
    if found == due:
        _check_content_type(response, due, log)
    else:
        _add_wrong_form(response, found, due, log)
    if found == "json":
        reply = _document(response, request, log)
    elif found == streaming and wire_format.read_stream and (request.stream is not False or wire_format.is_inference):
        reply = wire_format.read_stream(response.body, request, log if found == due else BreachLog())
        presence.check_stream(response, log)
    else:
        return Reply()
    if wire_format.has_approximate_counts and reply.document and not reply.error:
        log.at(None)
        usage.check_marked_approximate(response.headers, log)
    return reply


def _add_wrong_form(response: Response, found: Form, due: Form, log: BreachLog) -> None:
    declared = framing.media_type(response)
    if declared != MEDIA_TYPES[due]:
        what = "an HTML page" if declared == "text/html" else _FORMS.get(found, "something else")
        message = f"the reply is {what}, not {_FORMS[due]}"
        log.add("http.content-type", message, _CONTENT_TYPE, MEDIA_TYPES[due], declared or NOTHING)
    else:
        requirement = "sse.field" if due == "sse" and found != "other" else "http.content-type"
        log.add(requirement, f"the body is not {_FORMS[due]}, as its label says", "", got=_opening(response))


def _check_content_type(response: Response, due: Form, log: BreachLog) -> None:
    header = response.headers.get("content-type", "")
    charset = _CHARSET.search(header.lower())
    if framing.media_type(response) != MEDIA_TYPES[due]:
        log.add(
            "http.content-type", f"{_FORMS[due]} is mislabelled", _CONTENT_TYPE, MEDIA_TYPES[due], header or NOTHING
        )
    elif charset[1] not in ("utf-8", "utf8") if charset else due == "sse" and not response.body.isascii():
        message = "some HTTP libraries will not decode the body as UTF-8"
        log.add("http.charset", message, _CONTENT_TYPE, f"{MEDIA_TYPES[due]}; charset=utf-8", header)


def _document(response: Response, request: ParsedRequest, log: BreachLog) -> Reply:
    try:
        document = parse(response.body.decode())
    except ValueError as error:
        log.add("http.json", "the body is not JSON", "", Description(f"JSON ({error})"), _opening(response) or NOTHING)
        return Reply()
    framing.check_names(response.body.decode(), log)
    if as_object(document).get("error") and request.format.failed_reply_member not in document:
        log.add("http.status", "an error is sent as a success", "status", Description("4xx or 5xx"), response.status)
        return Reply(error=errors.read_error(document), document=document)
    return request.format.read_body(document, request, log)
