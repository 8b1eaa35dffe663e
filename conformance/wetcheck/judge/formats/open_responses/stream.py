"""Events, from a stream or from a WebSocket. After their own checks, they go through the grammar of OpenAI's."""

import re

from wetcheck.judge import errors
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description, or_nothing
from wetcheck.judge.formats.open_responses import body, shapes
from wetcheck.judge.formats.responses.stream import ResponseStream
from wetcheck.judge.framing import DONE, events, named_type
from wetcheck.judge.judgement import ApiError, Reply
from wetcheck.judge.values import Json, as_object, as_text
from wetcheck.judge.wire_format import ParsedRequest

_ID_LINE = re.compile(rb"(?:^|[\r\n])id:")
_MESSAGES = "open-responses.websocket.messages"


class _Events:
    def __init__(self, request: ParsedRequest, log: BreachLog) -> None:
        self.grammar, self._log = ResponseStream(request, log), log
        self._reasoning: set[str] = set()  # the ids of reasoning items

    def take(self, name: str, data: Json) -> None:
        log = self._log
        if name in shapes.EVENTS:
            event = shapes.EVENTS[name].check(data, log)
            if name in shapes.SNAPSHOTS:
                body.check_items(event.get("response", {}), "/response", log)
        else:
            body.check_prefix("event", name, "/type", log)
        if ":" in name:
            self.grammar.count(data.get("sequence_number"), expected=True)
        else:
            self.grammar.take(*self._as_openai(name, data))

    def _as_openai(self, name: str, data: Json) -> tuple[str, Json]:
        if as_object(data.get("item")).get("type") == "reasoning":
            self._reasoning.add(as_text(data["item"].get("id")))
            return name, data | {"item": body.item_as_openai(data["item"])}
        if "response" in data:
            return name, data | {"response": body.response_as_openai(data["response"])}
        if as_text(data.get("item_id")) in self._reasoning:
            name = re.sub(r"\.output_text\.(?=delta|done)", ".reasoning_text.", name)
            if "part" in data:
                kind = "summary_text" if "summary" in name else "reasoning_text"
                data = data | {"part": body.retyped(data["part"], kind)}
        return name.replace(".reasoning.", ".reasoning_text."), data


def read_stream(stream: bytes, request: ParsedRequest, log: BreachLog) -> Reply:
    reader, is_done = _Events(request, log), False
    if _ID_LINE.search(stream):
        log.add("open-responses.stream.no-id", "an event has an id line")
    for event in events(stream, log):
        if is_done:
            log.add("open-responses.stream.done", "the stream goes on after [DONE]", "", NOTHING)
        is_done |= event.data is None
        if event.data is not None:
            reader.take(named_type(event.name, event.data, log, "responses.stream.event-name"), event.data)
    state = reader.grammar.machine.state
    if state == "failed":
        required = Description("response.failed")
        log.add("open-responses.stream.failed", "the stream stops after an error", "", required, NOTHING)
    # A stream that stops earlier has a worse fault.
    if state in ("failed", "ended") and not is_done:
        log.add("open-responses.stream.done", "the stream does not end with [DONE]", "", Description(DONE), NOTHING)
    return reader.grammar.end()


def read_turn(messages: bytes, request: ParsedRequest, log: BreachLog) -> Reply:
    """One turn on a WebSocket. Each message is the data of one event."""
    if not messages:
        return Reply(error=ApiError("the server did not open a WebSocket"))
    reader = _Events(request, log)
    for event in events(messages, log):
        name = as_object(event.data).get("type")
        if event.data is None or not isinstance(name, str):
            got = DONE if event.data is None else or_nothing(name)
            log.add(_MESSAGES, "a message is not an event with a type", "/type", Description("a type"), got)
        elif name == "error" and ("status" in event.data or reader.grammar.machine.state == "new"):
            shapes.WEBSOCKET_ERROR.check(event.data, log)
            reader.grammar.fail(errors.read_error(event.data))
        else:
            reader.take(name, event.data)
    return reader.grammar.end()
