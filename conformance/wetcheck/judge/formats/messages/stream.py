"""The grammar of a Messages stream."""

from collections import defaultdict

from wetcheck.judge import errors
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description, one_of
from wetcheck.judge.formats.messages import body as messages
from wetcheck.judge.formats.messages.citations import CITATION
from wetcheck.judge.framing import typed_events
from wetcheck.judge.judgement import Reply
from wetcheck.judge.shape import COUNT, STRING, Shape, fields, is_misnamed, kinds
from wetcheck.judge.state_machine import StateMachine, Table
from wetcheck.judge.values import Json, as_object, as_objects, as_text, parse_or_none
from wetcheck.judge.wire_format import ParsedRequest

_ORDER, _INDEX = "messages.stream.order", "messages.stream.index"
_START, _DELTA, _STOP = "content_block_start", "content_block_delta", "content_block_stop"
_STREAM: Table = {
    "new": {"message_start": "content", "error": "failed"},
    "content": {_START: "content", _DELTA: "content", _STOP: "content", "message_delta": "closing", "error": "failed"},
    "closing": {"message_delta": "closing", "message_stop": "ended", "error": "failed"},
    "failed": {"message_stop": "ended"},
    "ended": {},
}
_BLOCK: Table = {"new": {_START: "open"}, "open": {_DELTA: "open", _STOP: "closed"}, "closed": {}}
# Each type of delta: the blocks that take it, and the member that holds its piece.
_DELTAS = {
    "text_delta": (("text",), "text"),
    "citations_delta": (("text",), "citation"),
    "input_json_delta": (("tool_use", "server_tool_use", "mcp_tool_use"), "partial_json"),
    "thinking_delta": (("thinking",), "thinking"),
    "signature_delta": (("thinking",), "signature"),
    "compaction_delta": (("compaction",), "content"),
}
_REQUIRED_PIECES = {
    kind: {member: CITATION if member == "citation" else STRING}
    for kind, (_, member) in _DELTAS.items()
    if kind != "compaction_delta"
}
PIECES = _REQUIRED_PIECES | {"compaction_delta": messages.BLOCKS["compaction"]}
_MEMBERS = {
    # The input tokens may come at the start or at the end.
    "message_start": {
        "message": fields({**messages.MESSAGE, "usage": fields({**messages.USAGE, "input_tokens~": COUNT})})
    },
    _START: {
        "index": COUNT,
        "content_block": kinds({**messages.BLOCKS, "thinking": {"thinking": STRING, "signature?": STRING}}),
    },
    _DELTA: {"index": COUNT, "delta": kinds(PIECES)},
    _STOP: {"index": COUNT},
    "message_delta": {"delta": fields(messages.STOP), "usage": fields({**messages.USAGE, "input_tokens?": COUNT})},
    "message_stop": {},
}
SHAPES = {name: Shape("messages.shape", fields(members)) for name, members in _MEMBERS.items()}


def _is_called_by_code(block: Json) -> bool:
    """Whether the model's own program made the call. Such a call is not generated, so it comes whole."""
    return as_text(as_object(block.get("caller")).get("type")).startswith("code_execution")


class _Block:
    def __init__(self, log: BreachLog, start: Json | None = None) -> None:
        self._log = log
        self.machine = StateMachine(_BLOCK, "its block")
        self._start = start or {}
        self._pieces: defaultdict[str, list[str]] = defaultdict(list)
        self._citations: list[Json] = []

    def take(self, name: str, event: Json) -> None:
        if not self.machine.advance(name, self._log, _ORDER):
            return
        if name == _START:
            self._start = block = event.get("content_block", {})
            member = {"text": "text", "thinking": "thinking", "tool_use": "input"}.get(block.get("type", ""))
            if member and block.get(member) and not _is_called_by_code(block):
                where, empty = f"/content_block/{member}", type(block[member])()
                self._log.add("messages.stream.block-start", "a block starts filled", where, empty, block[member])
        elif name == _DELTA:
            self._add(event.get("delta", {}))

    def _add(self, delta: Json) -> None:
        if delta.get("type") not in _DELTAS:
            is_misnamed(delta, _REQUIRED_PIECES, "/delta", self._log)
            return
        takers, member = _DELTAS[delta["type"]]
        self._start = self._start or {"type": takers[0]}
        kind = self._start.get("type")
        if kind not in takers and kind in messages.BLOCKS:
            fitting = one_of(name for name, (others, _) in _DELTAS.items() if kind in others)
            message = f"a {kind} block gets a delta of another kind"
            self._log.add("messages.stream.delta-type", message, "/delta/type", fitting, Description(delta["type"]))
        elif member == "content":
            # A summary comes whole.
            self._start = self._start | {name: value for name, value in delta.items() if name != "type"}
        elif member == "citation":
            self._citations += as_objects([delta.get(member)])
        else:
            if member == "thinking" and any(self._pieces.get("signature", ())):
                self._log.add(
                    _ORDER, "thinking follows its signature", "", Description(_STOP), Description(delta["type"])
                )
            self._pieces[member].append(delta.get(member, ""))

    @property
    def arguments(self) -> str:
        return "".join(self._pieces.get("partial_json", ()))

    def document(self) -> Json:
        block = dict(self._start)
        for member in ("text", "thinking", "signature"):
            if member in self._pieces:
                block[member] = as_text(block.get(member)) + "".join(self._pieces[member])
        if self._citations:
            block["citations"] = as_objects(block.get("citations")) + self._citations
        if self.arguments:
            block["input"] = as_object(parse_or_none(self.arguments.encode()))
        return block


class _Message:
    def __init__(self, log: BreachLog) -> None:
        self._log = log
        self._head: Json = {}
        self._usage: Json = {}
        self._by_index: dict[int, _Block] = {}
        self._open: set[_Block] = set()
        self.blocks: list[_Block] = []
        self.came_whole = False

    def take(self, name: str, event: Json) -> None:
        if name == "message_start":
            self._begin(event.get("message", {}))
        elif name in (_START, _DELTA, _STOP):
            block = self._block(name, event.get("index"))
            block.take(name, event)
            (self._open.add if block.machine.state == "open" else self._open.discard)(block)
        elif name == "message_delta":
            self._close(event.get("delta", {}), event.get("usage", {}))

    def _begin(self, message: Json) -> None:
        self._head = {**message, "stop_reason": None, "stop_sequence": None}
        self._usage = dict(message.get("usage", {}))
        content = message.get("content", [])
        if content and all(map(_is_called_by_code, content)):
            self._head, self.came_whole = dict(message), bool(message.get("stop_reason"))
            self.blocks = [_Block(self._log, block) for block in content]
            return
        for member in ("content", "stop_reason", "stop_sequence"):
            if message.get(member):
                fault, due = (
                    f"the Message has its {member} at the start",
                    Description("[]" if member == "content" else "null"),
                )
                self._log.add("messages.stream.start", fault, f"/message/{member}", due, message[member])

    def _block(self, name: str, index: int | None) -> _Block:
        log, count = self._log, len(self.blocks)
        block = self._by_index.get(index) if index is not None else None
        if name != _START and block is None and self.blocks and self.blocks[-1] in self._open:
            log.same(_INDEX, "the event has the index of no block", "/index", count - 1, index)
            return self.blocks[-1]
        if block is None or (name == _START and block not in self._open):
            log.same(_INDEX, "a new block has the wrong index", "/index", count, index)
            if self._open:
                log.add("messages.stream.overlap", "a block starts before the last one stops", "", Description(_STOP))
            block = self._by_index[count if index is None else index] = _Block(log)
            self.blocks.append(block)
        return block

    def _close(self, delta: Json, usage: Json) -> None:
        log = self._log
        if self._open:
            log.add(
                _ORDER, "the Message ends before a block stops", "", Description(_STOP), Description("message_delta")
            )
        for member in ("stop_reason", "stop_sequence"):
            if delta.get(member) is not None:
                log.same(_ORDER, f"{member} changes", f"/delta/{member}", self._head.get(member), delta[member])
                self._head[member] = delta[member]
        before, now = self._usage.get("output_tokens", 0), usage.get("output_tokens")
        if now is not None and now < before:
            least = Description(f"at least {before}")
            log.add("messages.stream.usage", "output_tokens falls", "/usage/output_tokens", least, now)
        self._usage.update((name, count) for name, count in usage.items() if count is not None)

    def document(self) -> Json:
        return {**self._head, "content": [block.document() for block in self.blocks], "usage": self._usage}


def read_stream(body: bytes, request: ParsedRequest, log: BreachLog) -> Reply:
    machine, message, error = StateMachine(_STREAM, "the stream"), _Message(log), None
    closed = False
    for name, data in typed_events(body, log, "messages.stream.event-name"):
        # Anthropic's versioning policy lets it add types of event.
        if name not in SHAPES and name != "error":
            if isinstance(data.get("type"), str):
                is_misnamed(data, {_DELTA: _MEMBERS[_DELTA]}, "", log)
            continue
        if name == "message_stop" and message.came_whole and machine.state == "content":
            machine.state = "closing"
        if not machine.advance(name, log, "messages.stream.end" if machine.state in ("failed", "ended") else _ORDER):
            continue
        if name == "error":
            error = errors.check_event(data, request, log, first=not message.blocks)
        else:
            message.take(name, SHAPES[name].check(data, log))
            closed = closed or name == "message_delta"
    if machine.state not in ("failed", "ended"):
        log.add(
            "messages.stream.end", "the stream stops before its last event", "", Description("message_stop"), NOTHING
        )
    document = message.document()
    if error:
        return Reply(error=error, document=document)
    log.at(None, "the stream as a whole")
    if closed:
        _check_complete(document, log)
    return messages.read_reply(document, request, log, _arguments(message.blocks, document, log))


def _check_complete(document: Json, log: BreachLog) -> None:
    """Checks the members that may come in any of several events, and must come in one."""
    if document.get("stop_reason") is None:
        log.add("messages.stop-reason", "no event has a stop_reason", "/stop_reason", one_of(messages.FINISH), None)
    if "id" in document and document["usage"].get("input_tokens") is None:
        log.add(
            "messages.shape", "no event has input_tokens", "/usage/input_tokens", Description(COUNT["title"]), NOTHING
        )
    for place, block in enumerate(document["content"]):
        if block.get("type") == "thinking" and block.get("signature") is None:
            log.add("messages.shape", "a thinking block has no signature", f"/content/{place}/signature")


def _arguments(blocks: list[_Block], document: Json, log: BreachLog) -> dict[int, str | None]:
    whole = document.get("stop_reason") in ("end_turn", "tool_use")
    found: dict[int, str | None] = {}
    for place, block in enumerate(blocks):
        if text := block.arguments:
            found[place] = text
            if whole and not isinstance(parse_or_none(text.encode()), dict):
                message, where = "a tool's input does not add up to an object", f"/content/{place}/input"
                log.add("messages.stream.input-json", message, where, Description("a JSON object"), Description(text))
                found[place] = None
    return found
