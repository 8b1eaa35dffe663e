"""Cuts a body into frames, and frames into events: server-sent events, and Ollama's lines of JSON."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from wetcheck.exchange import Response
from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.values import Json, parse, parse_or_none, repeated_name

Form = Literal["json", "sse", "lines", "other"]
MEDIA_TYPES: dict[Form, str] = {"json": "application/json", "sse": "text/event-stream", "lines": "application/x-ndjson"}
DONE = "[DONE]"

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?P<sse>(?:data|event|id|retry)?:)|(?P<json>[{\[])|(?P<markup><))?")
_NEXT_OBJECT = re.compile(rb"\}\r?\n\{")
_BLANK_LINES = re.compile(r"\n\n+")


class Event(Struct):
    name: str
    data: Json | None  # None for [DONE]


def media_type(response: Response) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


def form(response: Response) -> Form:
    """What the body is. Its content type decides only where the bytes leave a doubt."""
    opening = _OPENING.match(response.body)
    start = opening.lastgroup if opening else None
    if start == "markup":
        return "other"
    if start == "sse" or (media_type(response) == MEDIA_TYPES["sse"] and parse_or_none(response.body) is None):
        return "sse"
    if media_type(response) == MEDIA_TYPES["lines"] or (start == "json" and _NEXT_OBJECT.search(response.body)):
        return "lines"
    return "json" if start == "json" or media_type(response) == MEDIA_TYPES["json"] else "other"


def frames(response: Response) -> list[str]:
    """A stream's frames, comments included, with line ends as LF. Empty if the body is not a stream."""
    found = form(response)
    if found == "sse":
        return _blocks(_text(response.body))
    return _lines(response.body) if found == "lines" else []


def _text(body: bytes) -> str:
    return body.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def _blocks(text: str) -> list[str]:
    return [block for block in _BLANK_LINES.split(text.strip("\n")) if block]


def _lines(body: bytes) -> list[str]:
    return [line for line in _text(body).split("\n") if line.strip()]


def events(body: bytes, log: BreachLog) -> Iterator[Event]:
    """Reads as the HTML standard does, and tells `log` which event is being read."""
    _check_encoding(body, log, "sse.encoding")
    if body.startswith(BOM_UTF8):
        log.add("sse.bom", "the stream starts with a byte order mark")
    text = _text(body)
    blocks = _blocks(text)
    for number, block in enumerate(blocks, 1):
        log.at(number)
        name, data = _fields(block, log)
        if data is None:
            continue
        log.at(number, name)
        if number == len(blocks) and not text.endswith("\n\n"):
            log.add("sse.terminated", "the last event has no blank line after it, so parsers drop it")
        if data == DONE:
            yield Event(name, None)
        elif (value := _object(data, log, "sse.data")) is not None:
            if not name and isinstance(value.get("type"), str):
                log.at(number, value["type"])
            yield Event(name, value)


def _fields(block: str, log: BreachLog) -> tuple[str, str | None]:
    name, data = "", []
    for line in block.split("\n"):
        field, _, value = line.partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif field == "event":
            name = value.removeprefix(" ")
        elif field not in ("", "id", "retry") and ("{" in line or DONE in line or field == "error"):
            log.add(
                "sse.field",
                "a payload is on a line that parsers discard",
                "",
                Description("data: …"),
                Description(line),
            )
    return name, "\n".join(data) if data else None


def typed_events(body: bytes, log: BreachLog, naming: str) -> Iterator[tuple[str, Json]]:
    """The events of Responses and Messages, which say their type twice and have no [DONE]."""
    for event in events(body, log):
        if event.data is None:
            for requirement in ("stream.no-done", "wetware.stream.no-done"):
                log.add(requirement, "the stream has a [DONE], which belongs to Chat Completions")
            continue
        yield named_type(event.name, event.data, log, naming), event.data


def named_type(name: str, data: Json, log: BreachLog, naming: str) -> str:
    """The type of an event, which its name must repeat."""
    kind = data.get("type")
    if not isinstance(kind, str):
        if name != "ping":
            log.add(naming, "the event's data has no type", "/type", name or Description("a string"), kind)
        return name or ("error" if "error" in data else "")
    if not name:
        log.add(naming, "the event has no name", "", Description(f"event: {kind}"), Description("no event line"))
    else:
        log.same(naming, "the event's name is not the type in its data", "", kind, name)
    return kind


def lines(body: bytes, log: BreachLog) -> Iterator[Json]:
    _check_encoding(body, log, "ollama.stream.lines")
    for number, line in enumerate(_lines(body), 1):
        log.at(number)
        if (value := _object(line, log, "ollama.stream.lines")) is not None:
            yield value


def _check_encoding(body: bytes, log: BreachLog, requirement: str) -> None:
    try:
        body.decode()
    except UnicodeDecodeError as error:
        log.add(requirement, "the stream is not UTF-8", f"byte {error.start}", got=Description(error.reason))


def _object(text: str, log: BreachLog, requirement: str) -> Json | None:
    try:
        value = parse(text)
    except ValueError as error:
        log.add(requirement, "the data is not JSON", "", Description(f"a JSON object ({error})"), text)
        return None
    if isinstance(value, dict):
        check_names(text, log)
        return value
    log.add(requirement, "the data is not an object", "", Description("a JSON object"), value)
    return None


def check_names(text: str, log: BreachLog, where: str = "") -> None:
    """Checks that no object has one name twice. `text` must be valid JSON."""
    if (name := repeated_name(text)) is not None:
        message = "an object has one name twice, and parsers differ in which value they keep"
        log.add("json.names", message, where, Description("each name once"), name)
