"""The grammar of one item in a Responses stream, and of its parts."""

from msgspec import Struct

from wetcheck.judge.breach_log import BreachLog, Description, or_nothing
from wetcheck.judge.formats.responses.body import PAYLOADS
from wetcheck.judge.state_machine import StateMachine, Table
from wetcheck.judge.values import Json, as_objects, as_text

ADDED, DONE = "response.output_item.added", "response.output_item.done"
ORDER, SUM = "responses.stream.order", "responses.stream.sum"
CUT_OFF = "responses.stream.cut-off"
_ANNOTATION = "response.output_text.annotation.added"


class DeltaKind(Struct):
    """A value that comes in deltas: the text of a part, or the payload of a call."""

    item: str  # the type of item that it belongs to
    events: str  # the stem of its delta and done events
    member: str  # where its done event, and its part or item, hold the value
    part_events: str = ""  # the stem of its part's added and done events
    parts: str = ""  # the item's member that lists its part

    def table(self) -> Table:
        added, done = (f"{self.part_events}.added", f"{self.part_events}.done") if self.parts else (ADDED, DONE)
        annotated = self.events == "response.output_text"
        return {
            "new": {added: "open"},
            "open": {f"{self.events}.delta": "open", f"{self.events}.done": "filled"}
            | ({_ANNOTATION: "open"} if annotated else {}),
            "filled": {done: "closed"} | ({_ANNOTATION: "filled"} if annotated else {}),
            "closed": {},
        }


_CONTENT, _SUMMARY = "response.content_part", "response.reasoning_summary_part"
# By the type of the part, or of the call.
DELTA_KINDS = {
    "output_text": DeltaKind("message", "response.output_text", "text", _CONTENT, "content"),
    "refusal": DeltaKind("message", "response.refusal", "refusal", _CONTENT, "content"),
    "reasoning_text": DeltaKind("reasoning", "response.reasoning_text", "text", _CONTENT, "content"),
    "summary_text": DeltaKind("reasoning", "response.reasoning_summary_text", "text", _SUMMARY, "summary"),
    "function_call": DeltaKind("function_call", "response.function_call_arguments", "arguments"),
    "custom_tool_call": DeltaKind("custom_tool_call", "response.custom_tool_call_input", "input"),
}
KIND_OF_EVENT = {f"{deltas.events}.{end}": kind for kind, deltas in DELTA_KINDS.items() for end in ("delta", "done")}
KIND_OF_EVENT[_ANNOTATION] = "output_text"
PART_EVENTS = {
    f"{deltas.part_events}.{end}": deltas.parts
    for deltas in DELTA_KINDS.values()
    if deltas.parts
    for end in ("added", "done")
}
_TABLES = {kind: deltas.table() for kind, deltas in DELTA_KINDS.items()}
_ITEM: Table = {"new": {ADDED: "open"}, "open": {"an event of the item": "open", DONE: "closed"}, "closed": {}}


class _Value:
    """One value that comes in deltas, as far as it has come."""

    def __init__(self, kind: str, log: BreachLog) -> None:
        self.kind, self.deltas, self._log = kind, DELTA_KINDS[kind], log
        self.machine = StateMachine(_TABLES[kind], "its part" if self.deltas.parts else "its item")
        self.order = "responses.stream.reasoning" if self.deltas.item == "reasoning" else ORDER
        self._pieces: list[str] = []

    def take(self, name: str, holder: Json, where: str) -> None:
        """`holder` is the event, or the part or item in it."""
        if not self.machine.advance(name, self._log, self.order) or name == _ANNOTATION:
            return
        if name.endswith(".done"):
            self.compare(holder, where)
        else:
            self._pieces.append(as_text(holder.get("delta" if name.endswith(".delta") else self.deltas.member)))

    def compare(self, holder: Json, where: str) -> None:
        member = self.deltas.member
        if isinstance(stated := holder.get(member), str):
            message = f"{member} is not what the events before it add up to"
            self._log.same(SUM, message, f"{where}/{member}", "".join(self._pieces), stated)
            self._pieces = [stated]

    def part(self) -> Json:
        return {"type": self.kind, self.deltas.member: "".join(self._pieces)}


class Item:
    def __init__(self, index: int, identity: str | None, log: BreachLog) -> None:
        self.index, self.id, self._log = index, identity, log
        self.machine = StateMachine(_ITEM, "its item")
        self._last_whole: Json = {}  # the item as it was last sent whole
        self._payload: _Value | None = None
        self._parts: dict[str, dict[int, _Value]] = {"content": {}, "summary": {}}

    def add(self, item: Json) -> None:
        if not self.machine.advance(ADDED, self._log, ORDER):
            return
        self._last_whole, kind = item, item.get("type", "")
        if kind in PAYLOADS:
            self._payload = _Value(kind, self._log)
            self._payload.take(ADDED, item, "/item")
        elif kind == "message" and item.get("content"):
            self._log.add(SUM, "a message has content before its parts are added", "/item/content", [], item["content"])

    def take(self, name: str, event: Json) -> None:
        log = self._log
        if not self.machine.advance("an event of the item", log, ORDER):
            return
        kind = event.get("part", {}).get("type") if name in PART_EVENTS else KIND_OF_EVENT.get(name)
        if kind is None:
            return
        deltas = DELTA_KINDS[kind]
        if (
            self._last_whole.get("type", deltas.item) != deltas.item
            or PART_EVENTS.get(name, deltas.parts) != deltas.parts
        ):
            log.add(
                ORDER,
                "the event does not suit its item",
                "",
                self._last_whole.get("type", deltas.item),
                Description(name),
            )
        elif deltas.parts:
            holder, where = (event["part"], "/part") if name in PART_EVENTS else (event, "")
            part = self._part(kind, name, event)
            if part.kind == kind:
                part.take(name, holder, where)
            else:
                log.add(ORDER, "the event does not suit its part", where, part.kind, kind)
        else:
            if self._payload is None:
                self._payload = _Value(kind, log)
                self._payload.machine.state = "open"
            self._payload.take(name, event, "")
            if name == "response.function_call_arguments.done":
                self._keeps("name", event.get("name"), "/name")

    def _part(self, kind: str, name: str, event: Json) -> _Value:
        member = f"{DELTA_KINDS[kind].parts}_index"
        parts, opens = self._parts[DELTA_KINDS[kind].parts], name in PART_EVENTS and name.endswith(".added")
        last = next(reversed(parts), 0)
        index = event.get(member, len(parts) if opens else last)
        if index not in parts:
            # An unknown index while a part is open is a wrong index. It is not a part that was never added.
            is_wrong_index = (
                not opens and parts and parts[last].machine.state != "closed" and parts[last].order == ORDER
            )
            due = last if is_wrong_index else len(parts)
            self._log.same("responses.stream.index", f"the event has the wrong {member}", f"/{member}", due, index)
            if is_wrong_index:
                return parts[last]
            parts[index] = _Value(kind, self._log)
        return parts[index]

    def finish(self, item: Json) -> None:
        log = self._log
        if not self.machine.advance(DONE, log, ORDER):
            return
        for member in ("type", "call_id", "name") if self._payload else ("type",):
            self._keeps(member, item.get(member), f"/item/{member}")
        if self._payload and self._last_whole:
            namespaces = (or_nothing(each.get("namespace") or None) for each in (self._last_whole, item))
            log.same("responses.stream.item-identity", "an item's namespace changes", "/item/namespace", *namespaces)
        cut_off = item.get("status") == "incomplete"
        if item.get("status") == "in_progress" and item.get("type") in ("message", *PAYLOADS):
            log.add("responses.stream.status", "a done item is in progress", "/item/status", "completed", "in_progress")
        if self._payload and cut_off:
            self._payload.compare(item, "/item")
        elif self._payload:
            self._payload.take(DONE, item, "/item")
        for member, parts in self._parts.items():
            # Reasoning may come whole.
            if parts or (member == "content" and item.get("type") == "message"):
                self._finish_parts(list(parts.values()), item, member, cut_off)
        self._last_whole = item

    def _finish_parts(self, parts: list[_Value], item: Json, member: str, cut_off: bool) -> None:
        log, listed = self._log, as_objects(item.get(member))
        for part in parts:
            if part.machine.state != "closed":
                log.add(
                    CUT_OFF if cut_off else part.order,
                    "an item is done before its part",
                    "",
                    part.machine.awaited(),
                    Description(DONE),
                )
        if len(listed) != len(parts):
            if member in item or item.get("type") == "reasoning":
                message = "the item does not list the parts that were streamed"
                log.add(SUM, message, f"/item/{member}", [part.part() for part in parts], listed)
            return
        for place, (part, stated) in enumerate(zip(parts, listed, strict=True)):
            log.same(SUM, "a part's type changes", f"/item/{member}/{place}/type", part.kind, stated.get("type"))
            part.compare(stated, f"/item/{member}/{place}")

    def _keeps(self, member: str, value: object, where: str) -> None:
        self._log.same(
            "responses.stream.item-identity", f"an item's {member} changes", where, self._last_whole.get(member), value
        )

    def open(self) -> Json | None:
        return self._last_whole if self.machine.state == "open" else None

    def done(self) -> Json | None:
        return self._last_whole if self.machine.state == "closed" else None
