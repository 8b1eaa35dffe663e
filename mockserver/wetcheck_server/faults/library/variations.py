"""Legal ways to send the same reply, as some providers and proxies do. A client or a gateway must bear them all."""

import json
import zlib
from copy import deepcopy
from dataclasses import replace
from itertools import chain, zip_longest

from wetcheck_server.encoded import Encoded
from wetcheck_server.faults.editable import EditableResponse, Event
from wetcheck_server.faults.edits import at_first, change, rearrange, whole
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault, Reframing
from wetcheck_server.hooks import Exchange

ANY, STREAM = AppliesTo(legal=True), AppliesTo(form="stream", legal=True)
CHAT, RESPONSES, MESSAGES = (replace(STREAM, apis=(api,)) for api in STREAM.apis)
COUNTED = replace(STREAM, apis=("chat", "messages"), persona="vendors")
CALL = "/choices/0/delta/tool_calls/0"
PING = b'event: ping\ndata: {"type": "ping"}\n\n'
LARGE_EVENT_BYTES = 1_200_000


class _Compressing(LibraryFault):
    order = 2

    def transform(self, exchange: Exchange, encoded: Encoded) -> Encoded:
        if exchange.api in self.applies_to.apis and "gzip" in exchange.headers.get("Accept-Encoding", ""):
            gzip = zlib.compressobj(wbits=31)
            *frames, last = [gzip.compress(each) + gzip.flush(zlib.Z_SYNC_FLUSH) for each in encoded.frames or [b""]]
            encoded.frames, encoded.headers["Content-Encoding"] = [*frames, last + gzip.flush()], "gzip"
            encoded.relays = ()  # they read plain bytes
        return encoded


def _escaped(response: EditableResponse) -> None:
    for event in response.events:
        text = event.frame().decode()
        event.data = "".join(each if each.isascii() else json.dumps(each)[1:-1] for each in text).encode()
        event.name, event.before, event.after = None, b"", b""


def _pad_second(events: list[Event]) -> list[Event]:
    events[1].data["obfuscation"] = "x" * LARGE_EVENT_BYTES
    return events


def _finish_with_content(events: list[Event]) -> list[Event]:
    at = next((index for index, event in enumerate(events) if event.matches("/choices/0/finish_reason")), 0)
    if at > 1:
        finish = events.pop(at).data["choices"][0]["finish_reason"]
        events[at - 1].data["choices"][0]["finish_reason"] = finish
    return events


def _by_call(events: list[Event]) -> tuple[list[Event], list[list[Event]], list[Event]]:
    """The events before the calls, those of each call, and those after."""
    places = [index for index, event in enumerate(events) if event.matches(CALL)] or [0]
    calls: dict[int, list[Event]] = {}
    for event in events[places[0] : places[-1] + 1]:
        calls.setdefault(event.data["choices"][0]["delta"]["tool_calls"][0]["index"], []).append(event)
    return events[: places[0]], list(calls.values()), events[places[-1] + 1 :]


def _whole_calls(events: list[Event]) -> list[Event]:
    before, calls, after = _by_call(events)
    merged = []
    for call in calls:
        deltas = [event.data["choices"][0]["delta"]["tool_calls"][0] for event in call]
        deltas[0]["function"]["arguments"] = "".join(delta["function"]["arguments"] for delta in deltas)
        merged.append(deltas[0])
    calls[0][0].data["choices"][0]["delta"]["tool_calls"] = merged
    return [*before, calls[0][0], *after]


def _interleaved_calls(events: list[Event]) -> list[Event]:
    before, calls, after = _by_call(events)
    return [*before, *filter(None, chain.from_iterable(zip_longest(*calls))), *after]


def _interleaved_items(events: list[Event]) -> list[Event]:
    calls: dict[int, list[Event]] = {}
    for event in events:
        if event.data.get("output_index") in calls or "call_id" in event.data.get("item", {}):
            calls.setdefault(event.data["output_index"], []).append(event)
    others = [event for event in events if event.data.get("output_index") not in calls]
    return [*others[:-1], *filter(None, chain.from_iterable(zip_longest(*calls.values()))), others[-1]]


def _unknown_event(delta: Event, rest: list[Event]) -> list[Event]:
    return [delta, Event({"type": "response.note", "sequence_number": 0}, "response.note"), *rest]


def _usage_repeated(response: EditableResponse) -> None:
    if response.exchange.api == "messages":
        opening = response.values("message_start/message/usage")[0]
        opening["output_tokens"] = 1
        change("message_delta/usage", lambda usage: opening | usage)(response)
        return
    final = next(filter(None, response.values("/usage")), None)
    for event in response.events if final else ():
        if event.matches("/choices/0"):
            event.data["usage"] = {"prompt_tokens": final["prompt_tokens"], "completion_tokens": 1}  # type: ignore[index]
            event.data["usage"]["total_tokens"] = event.data["usage"]["prompt_tokens"] + 1


def _usage_with_finish(response: EditableResponse) -> None:
    if response.exchange.api == "messages":
        opening = response.values("message_start/message")[0]
        change("message_delta/usage", lambda usage: opening["usage"] | usage)(response)
        opening["usage"] = {"input_tokens": 0, "output_tokens": 0}
    elif response.events[-2].data["choices"] == []:
        counted = response.events.pop(-2)
        response.events[-2].data["usage"] = counted.data["usage"]


def _usage_details(response: EditableResponse) -> None:
    for usage in filter(None, response.values("/**/usage")):
        if "prompt_tokens_details" in usage:
            usage["prompt_tokens_details"]["audio_tokens"] = 11
            usage["completion_tokens_details"] |= {"accepted_prediction_tokens": 5, "rejected_prediction_tokens": 7}
        if written := usage.get("cache_creation_input_tokens"):
            usage["cache_creation"] = {"ephemeral_5m_input_tokens": 1, "ephemeral_1h_input_tokens": written - 1}
        if response.exchange.api == "messages" and usage["output_tokens"]:
            usage["server_tool_use"] = {"web_search_requests": 2, "web_fetch_requests": 0}


def _response_failed(response: EditableResponse) -> None:
    last = response.events[-1]
    if last.name == "error":
        error = {"code": last.data["code"] or "server_error", "message": last.data["message"]}
        failed = deepcopy(response.values("response.created/response")[0]) | {"status": "failed", "error": error}
        last.name = "response.failed"
        last.data = {"type": last.name, "response": failed, "sequence_number": last.data["sequence_number"]}


FAULTS: dict[str, LibraryFault] = {
    "legal-crlf": Reframing(STREAM, "Lines end in CRLF.", rb"\n", b"\r\n"),
    "legal-cr": Reframing(STREAM, "Lines end in CR alone.", rb"\n", b"\r"),
    "legal-no-space": Reframing(STREAM, "No space follows a field's colon.", rb"(?m)^(data|event): ", rb"\1:"),
    "legal-comments": Reframing(STREAM, "A comment precedes each event.", rb"\A", b": keep-alive\n\n"),
    "legal-inner-comments": Reframing(STREAM, "A comment stands in each event.", rb"(?m)^data:", b": data: {}\ndata:"),
    "legal-blank-lines": Reframing(STREAM, "One more blank line precedes each event.", rb"\A", b"\n"),
    "legal-data-lines": Reframing(STREAM, "Each event has two `data:` lines.", rb"(?m)^data: \{", b"data: {\ndata: "),
    "legal-data-first": Reframing(STREAM, "An event's name follows its data.", rb"\A(event:.*\n)(.*\n)", rb"\2\1"),
    "legal-event-ids": Reframing(STREAM, "Each event has `id:` and `retry:` lines.", rb"\A", b"id: 7\nretry: 3000\n"),
    "legal-gzip": _Compressing(ANY, "A response is compressed, if the request allows gzip."),
    "legal-escapes": Editing(ANY, "Characters beyond ASCII are written as JSON escapes.", _escaped),
    "legal-extra-fields": Editing(
        ANY, "Replies and events have an unknown field.", whole(lambda data: data | {"x_region": "eu"})
    ),
    "legal-large-event": Editing(STREAM, "One event is larger than a mebibyte.", rearrange(_pad_second)),
    "legal-pings": Editing(
        MESSAGES,
        "A ping and an unknown event come among the deltas.",
        at_first("content_block_delta", lambda e, rest: [e, Event.read(PING), Event({"type": "note"}, "note"), *rest]),
    ),
    "legal-finish-with-content": Editing(
        CHAT, "The last delta has the finish reason.", rearrange(_finish_with_content)
    ),
    "legal-whole-calls": Editing(CHAT, "All calls come whole, in one chunk.", rearrange(_whole_calls)),
    "legal-interleaved-calls": Editing(CHAT, "The deltas of parallel calls take turns.", rearrange(_interleaved_calls)),
    "legal-interleaved-items": Editing(RESPONSES, "Parallel calls take turns.", rearrange(_interleaved_items)),
    "legal-unknown-event": Editing(RESPONSES, "An unknown event follows a delta.", at_first("*.delta", _unknown_event)),
    "legal-usage-repeated": Editing(COUNTED, "The usage so far is sent more than once.", _usage_repeated),
    "legal-usage-with-finish": Editing(COUNTED, "All the usage comes with the finish reason.", _usage_with_finish),
    "legal-usage-details": Editing(replace(COUNTED, form="reply"), "The usage has more details.", _usage_details),
    "legal-response-failed": Editing(RESPONSES, "An error in mid-stream is a failed Response.", _response_failed),
}
