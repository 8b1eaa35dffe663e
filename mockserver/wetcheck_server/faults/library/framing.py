"""Server-sent events and HTTP."""

from codecs import BOM_UTF8
from dataclasses import replace

from wetcheck_server.encoded import JSON, SSE
from wetcheck_server.faults.editable import EditableResponse, Event
from wetcheck_server.faults.edits import Edit, append, drop, header, instead, rearrange, status
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault, Reframing

STREAM, BODY = AppliesTo(form="stream"), AppliesTo(form="body")
CHAT, RESPONSES, MESSAGES = (AppliesTo((api,), "stream") for api in STREAM.apis)
DONE = b"data: [DONE]\n\n"
FAILURE = b'{"error":{"message":"The backend failed.","type":"server_error","param":null,"code":null}}'


def _broken_off_by(frame: bytes) -> Edit:
    return rearrange(lambda events: [*events[:2], Event.read(frame), Event.read(DONE)])


def _hang_up(response: EditableResponse) -> None:
    response.events, response.encoded.drop = response.events[:-1], True


def _cut_in_an_event(response: EditableResponse) -> None:
    *before, last = response.events[: len(response.events) // 2 + 1]
    frame = last.frame()
    response.events, response.encoded.drop = [*before, Event(frame[:-12], None, b"", b"")], True


def _spoil_an_event(response: EditableResponse) -> None:
    event = response.events[len(response.events) // 2]
    event.data, event.name, event.before = event.frame()[:-12], None, b""


def _begin_with_bom(response: EditableResponse) -> None:
    response.events[0] = Event(BOM_UTF8 + response.events[0].frame(), None, b"", b"")


def _say_nothing(response: EditableResponse) -> None:
    response.events, response.encoded.status, response.encoded.drop = [], 0, True


FAULTS: dict[str, LibraryFault] = {
    "body-repeated-name": Reframing(BODY, "A body has `model` twice.", rb'"model":', b'"model":"","model":'),
    "stream-labelled-json": Editing(STREAM, "A stream is labelled application/json.", header("Content-Type", JSON)),
    "stream-no-charset": Editing(STREAM, "A stream names no charset.", header("Content-Type", "text/event-stream")),
    "stream-empty": Editing(STREAM, "A stream has no events.", drop("*")),
    "stream-cut-short": Editing(STREAM, "A stream ends cleanly halfway.", rearrange(lambda e: e[: len(e) // 2])),
    "stream-hangs-up": Editing(STREAM, "The connection is cut before the last event.", _hang_up),
    "stream-cut-mid-event": Editing(STREAM, "The connection is cut inside an event.", _cut_in_an_event),
    "stream-one-bad-event": Editing(STREAM, "One event halfway is not JSON.", _spoil_an_event),
    "stream-bom": Editing(STREAM, "A stream starts with a byte order mark.", _begin_with_bom),
    "no-response": Editing(AppliesTo(), "The connection is closed before any response.", _say_nothing),
    "stream-single-newlines": Reframing(STREAM, "No blank line separates the events.", rb"\n\n\Z", b"\n"),
    "stream-bad-json": Reframing(STREAM, "A delta lacks its closing brace.", rb'("delta".*)}\n', rb"\1\n"),
    "stream-bad-utf8": Reframing(STREAM, "An event holds a byte that is not UTF-8.", rb'("id":")', b"\\1\xff"),
    "chat-no-done": Editing(CHAT, "The stream ends without [DONE].", drop("[DONE]")),
    "chat-done-twice": Editing(CHAT, "[DONE] is sent twice.", append(DONE)),
    "chat-done-unclosed": Reframing(CHAT, "No blank line follows [DONE].", rb"(?<=\[DONE])\n\n", b""),
    "chat-error-field": Editing(
        CHAT, "A failure is sent in a field named `error`.", _broken_off_by(b"error: %b\n\n" % FAILURE)
    ),
    "chat-error-unframed": Editing(CHAT, "A failure is sent as bare JSON.", _broken_off_by(FAILURE + b"\n\n")),
    "responses-no-event-lines": Reframing(RESPONSES, "Events have no `event:` line.", rb"\Aevent: .*\n", b""),
    "responses-done": Editing(replace(RESPONSES, persona="wetware"), "The stream ends with [DONE].", append(DONE)),
    "messages-no-event-lines": Reframing(MESSAGES, "Events have no `event:` line.", rb"\Aevent: .*\n", b""),
    "messages-wrong-event-lines": Reframing(
        MESSAGES, "Each event is named `message`.", rb"\Aevent: .*", b"event: message"
    ),
    "messages-done": Editing(MESSAGES, "The stream ends with [DONE].", append(DONE)),
    "body-labelled-stream": Editing(
        BODY, "A JSON reply is labelled as a stream and ends with [DONE].", header("Content-Type", SSE), append(DONE)
    ),
    "body-labelled-text": Editing(BODY, "A JSON reply is labelled text/plain.", header("Content-Type", "text/plain")),
    "body-html": Editing(BODY, "A page of HTML comes with status 200.", instead(200, b"<h1>Sign in</h1>", "text/html")),
    "body-cut-short": Reframing(BODY, "A JSON reply lacks its last bytes.", rb"(?s).{5}\Z", b""),
    "body-accepted": Editing(BODY, "A finished reply has status 202.", status(202)),
}
