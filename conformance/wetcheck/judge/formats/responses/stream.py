"""The grammar of a Responses stream."""

from collections.abc import Iterator
from typing import Any

from wetcheck.judge import errors, unasked
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description, or_nothing
from wetcheck.judge.formats.responses import body as responses
from wetcheck.judge.formats.responses import echo, hosted
from wetcheck.judge.formats.responses.items import (
    ADDED,
    CUT_OFF,
    DELTA_KINDS,
    DONE,
    KIND_OF_EVENT,
    ORDER,
    PART_EVENTS,
    Item,
)
from wetcheck.judge.framing import typed_events
from wetcheck.judge.judgement import ApiError, Reply
from wetcheck.judge.shape import COUNT, NAME, OBJECT, STRING, Shape, array, fields, is_misnamed, nullable
from wetcheck.judge.state_machine import StateMachine, Table
from wetcheck.judge.values import MAX_COUNT, Json, as_objects, as_text
from wetcheck.judge.wire_format import ParsedRequest

# The statuses that each snapshot of the response may have.
_SNAPSHOTS = {
    "response.created": ("in_progress", "queued"),
    "response.queued": ("queued",),
    "response.in_progress": ("in_progress",),
    "response.completed": ("completed",),
    "response.incomplete": ("incomplete",),
    "response.failed": ("failed",),
}
_END_STATUSES = ("completed", "incomplete", "failed")
_ENDS = {f"response.{status}": "ended" for status in _END_STATUSES}
_OUTPUT = "an item's event"
_STREAM: Table = {
    "new": {"response.created": "created", "error": "failed"},
    "created": {"response.queued": "created", "response.in_progress": "created", _OUTPUT: "open", "error": "failed"}
    | _ENDS,
    "open": {_OUTPUT: "open", "error": "failed"} | _ENDS,
    "failed": {"response.failed": "ended"},
    "ended": {},
}


def _members() -> Iterator[tuple[str, dict[str, Json]]]:
    of_item = {"item_id": NAME, "output_index": COUNT}
    yield from ((name, {"response": responses.RESPONSE}) for name in _SNAPSHOTS)
    yield from ((name, {"output_index": COUNT, "item": responses.ITEM}) for name in (ADDED, DONE))
    for name, parts in PART_EVENTS.items():
        yield name, {**of_item, f"{parts}_index": COUNT, "part": responses.PART}
    for name, kind in KIND_OF_EVENT.items():
        deltas = DELTA_KINDS[kind]
        members = {**of_item, f"{deltas.parts}_index": COUNT} if deltas.parts else dict(of_item)
        if name.endswith(".added"):
            members |= {"annotation_index": COUNT, "annotation": nullable(OBJECT)}
        else:
            members["delta" if name.endswith(".delta") else deltas.member] = STRING
            members |= {"logprobs~": array(OBJECT)} if kind == "output_text" else {}
            members |= {"name?": NAME} if name == "response.function_call_arguments.done" else {}
        yield name, members
    yield "error", {"message": STRING, "code~": nullable(STRING), "param~": nullable(STRING)}
    yield from ((name, members) for name, (_, members) in hosted.EVENTS.items())
    yield from hosted.FREE_EVENTS.items()


SHAPES = {name: Shape("responses.shape", fields(members)) for name, members in _members()}


class ResponseStream:
    def __init__(self, request: ParsedRequest, log: BreachLog) -> None:
        self._request, self._log = request, log
        self._items: list[Item] = []
        self._by_index: dict[int, Item] = {}
        self._by_id: dict[str, Item] = {}
        self._progress = hosted.Progress(log)
        self._first: Json = {}
        self._sequence: int | None = None
        self.machine = StateMachine(_STREAM, "the stream")
        self.document: Json = {}
        self.error: ApiError | None = None

    def take(self, name: str, data: Json) -> None:
        log = self._log
        self.count(data.get("sequence_number"), expected=name in SHAPES and name != "keepalive")
        if name and not self._first and (name in hosted.FREE_EVENTS or name not in SHAPES):
            unasked.add_early_event(name, log)
        if name in hosted.FREE_EVENTS:
            SHAPES[name].check(data, log)
            return
        if name not in SHAPES:
            if isinstance(data.get("type"), str):
                is_misnamed(data, {"response.in_progress": {"response": OBJECT}}, "", log)
            return
        event_kind = name if name in _SNAPSHOTS or name == "error" else _OUTPUT
        requirement = "responses.stream.end" if self.machine.state in ("failed", "ended") else ORDER
        if not self.machine.advance(event_kind, log, requirement):
            return
        if name == "error" and "error" in data:
            # The reference has the details at the top of the event, but OpenAI itself nests them.
            self.error = errors.check_event(data, self._request, log, first=not self._items)
            return
        event = SHAPES[name].check(data, log)
        if name == "error":
            self.error = ApiError(event.get("message", ""), code=event.get("code"), param=event.get("param"))
            errors.check_timing(self.error, log, first=not self._items)
        elif name in _SNAPSHOTS:
            self._snapshot(name, event.get("response", {}))
        elif name == ADDED:
            self._item(name, event).add(event.get("item", {}))
        elif name == DONE:
            self._item(name, event).finish(event.get("item", {}))
        elif name in hosted.EVENTS:
            item = self._by_index.get(event.get("output_index", -1))
            self._progress.take(name, event, item.open() if item else None)
        else:
            self._item(name, event).take(name, event)

    def fail(self, error: ApiError) -> None:
        """For an error that the transport brings, and not an event."""
        self.error, self.machine.state = error, "failed"

    def end(self) -> Reply:
        log = self._log
        if self.machine.state not in ("failed", "ended"):
            required = Description("response.completed")
            log.add("responses.stream.end", "the stream stops before its last event", "", required, NOTHING)
        if self.machine.state != "ended":
            return Reply(error=self.error, document=self.document)
        log.at(None, "the stream as a whole")
        reply = responses.read_reply(self.document, self._request, log)
        reply.error = self.error or reply.error
        return reply

    def count(self, number: Any, expected: bool) -> None:
        log, before, where = self._log, self._sequence, "/sequence_number"
        due = 0 if before is None else before + 1
        if type(number) is not int or not 0 <= number <= MAX_COUNT:
            if expected:
                log.add("responses.stream.sequence", "an event is not numbered", where, due, or_nothing(number))
                self._sequence = due
            return
        if number < due:
            log.add("responses.stream.sequence", "sequence_number does not rise", where, due, number)
        elif number > max(due, 1):
            log.add("responses.stream.sequence-step", "sequence_number jumps", where, due, number)
        self._sequence = number

    def _item(self, name: str, event: Json) -> Item:
        """The item that the event is about. If its id is wrong the index finds it, and the other way round."""
        log, index, whole = self._log, event.get("output_index"), name in (ADDED, DONE)
        identity = as_text(event.get("item", {}).get("id") if whole else event.get("item_id")) or None
        at_index = self._by_index.get(index) if index is not None else None
        item = at_index if at_index and at_index.id == identity else self._by_id.get(identity or "") or at_index
        if item is None or (name == ADDED and (item.index, item.id) != (index, identity)):
            due = len(self._items)
            log.same("responses.stream.index", "a new item has the wrong output_index", "/output_index", due, index)
            item = Item(due if index is None else index, identity, log)
            self._items.append(item)
            self._by_index[item.index] = self._by_id[identity or " "] = item
            return item
        log.same("responses.stream.index", "an item's output_index changes", "/output_index", item.index, index)
        where = "/item/id" if whole else "/item_id"
        log.same("responses.stream.item-id", "an item's id changes", where, or_nothing(item.id), identity)
        return item

    def _snapshot(self, name: str, response: Json) -> None:
        log = self._log
        self._first = self._first or response
        for member in ("id", "model", "created_at", *echo.fixed_settings(self._request)):
            requirement = "responses.stream.response-id" if member == "id" else "responses.stream.constant"
            message = f"the response's {member} changes"
            log.same(requirement, message, f"/response/{member}", self._first.get(member), response.get(member))
        status, due = response.get("status"), _SNAPSHOTS[name]
        if status not in (None, *due):
            log.add("responses.stream.status", f"the status does not fit {name}", "/response/status", due[0], status)
        echo.check(response, "/response", self._request, log)
        self.document = response
        if name in _ENDS:
            self.document = {**response, "status": status if status in _END_STATUSES else due[0]}
            self._conclude(response, completed=self.document["status"] == "completed")
        elif response.get("output") and not self._items:
            message = "the response has output before any item is added"
            log.add("responses.stream.sum", message, "/response/output", [], response["output"])

    def _conclude(self, response: Json, completed: bool) -> None:
        log, listed = self._log, response.get("output")
        done = [item.done() for item in self._items]
        if None in done and self.document["status"] != "failed":
            log.add(
                ORDER if completed else CUT_OFF,
                "the response ends before an item is done",
                "",
                Description(DONE),
                NOTHING,
            )
        if listed is None or self.document["status"] == "failed":
            return
        if len(listed) != len(done):
            if completed or None not in done:
                message = "the response does not list the items that were streamed"
                counts = (Description(f"{len(items)} in all") for items in (done, listed))
                log.add("responses.stream.final", message, "/response/output", *counts)
            if done and None not in done:
                self.document["output"] = done
            return
        for place, (streamed, final) in enumerate(zip(done, listed, strict=True)):
            if streamed and final.get("type"):
                _compare(streamed, final, f"/response/output/{place}", log)


def _compare(streamed: Json, final: Json, where: str, log: BreachLog) -> None:
    def same(member: str, before: Any, after: Any) -> None:
        name = member.rpartition("/")[2]
        log.same("responses.stream.final", f"{name} is not as it was streamed", f"{where}/{member}", before, after)

    for member in ("type", "id", "call_id", "name", "arguments", "input"):
        same(member, streamed.get(member), final.get(member))
    same("namespace", streamed.get("namespace") or NOTHING, final.get("namespace") or NOTHING)
    if final["type"] != "reasoning" and final.get("status") != "incomplete":
        same("status", streamed.get("status"), final.get("status"))
    for member in ("content", "summary"):
        before, after = as_objects(streamed.get(member)), as_objects(final.get(member))
        if len(before) != len(after):
            same(member, before, final.get(member))
            continue
        for place, parts in enumerate(zip(before, after, strict=True)):
            for name in ("type", "text", "refusal"):
                same(f"{member}/{place}/{name}", *(part.get(name) for part in parts))


def read_stream(body: bytes, request: ParsedRequest, log: BreachLog) -> Reply:
    response = ResponseStream(request, log)
    for name, data in typed_events(body, log, "responses.stream.event-name"):
        response.take(name, data)
    return response.end()
