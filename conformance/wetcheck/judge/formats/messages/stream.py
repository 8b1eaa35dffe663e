"""The grammar of a Messages stream."""

from wetcheck.judge import errors
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description, one_of
from wetcheck.judge.formats.messages import body as messages
from wetcheck.judge.formats.messages.blocks import DELTA, ORDER, PIECES, START, STOP, Block, is_called_by_code
from wetcheck.judge.framing import typed_events
from wetcheck.judge.judgement import Reply
from wetcheck.judge.shape import COUNT, STRING, Shape, fields, is_misnamed, kinds
from wetcheck.judge.state_machine import StateMachine, Table
from wetcheck.judge.values import Json, parse_or_none
from wetcheck.judge.wire_format import ParsedRequest

_INDEX = "messages.stream.index"
_STREAM: Table = {
    "new": {"message_start": "content", "error": "failed"},
    "content": {START: "content", DELTA: "content", STOP: "content", "message_delta": "closing", "error": "failed"},
    "closing": {"message_delta": "closing", "message_stop": "ended", "error": "failed"},
    "failed": {"message_stop": "ended"},
    "ended": {},
}
_MEMBERS = {
    # The input tokens may come at the start or at the end.
    "message_start": {
        "message": fields({**messages.MESSAGE, "usage": fields({**messages.USAGE, "input_tokens~": COUNT})})
    },
    START: {
        "index": COUNT,
        "content_block": kinds({**messages.BLOCKS, "thinking": {"thinking": STRING, "signature?": STRING}}),
    },
    DELTA: {"index": COUNT, "delta": kinds(PIECES)},
    STOP: {"index": COUNT},
    "message_delta": {"delta": fields(messages.STOP), "usage": fields({**messages.USAGE, "input_tokens?": COUNT})},
    "message_stop": {},
}
SHAPES = {name: Shape("messages.shape", fields(members)) for name, members in _MEMBERS.items()}


class _Message:
    def __init__(self, log: BreachLog) -> None:
        self._log = log
        self._head: Json = {}
        self._usage: Json = {}
        self._by_index: dict[int, Block] = {}
        self._open: set[Block] = set()
        self.blocks: list[Block] = []
        self.came_whole = False

    def take(self, name: str, event: Json) -> None:
        if name == "message_start":
            self._begin(event.get("message", {}))
        elif name in (START, DELTA, STOP):
            block = self._block(name, event.get("index"))
            block.take(name, event)
            (self._open.add if block.machine.state == "open" else self._open.discard)(block)
        elif name == "message_delta":
            self._close(event.get("delta", {}), event.get("usage", {}))

    def _begin(self, message: Json) -> None:
        self._head = {**message, "stop_reason": None, "stop_sequence": None}
        self._usage = dict(message.get("usage", {}))
        content = message.get("content", [])
        if content and all(map(is_called_by_code, content)):
            self._head, self.came_whole = dict(message), bool(message.get("stop_reason"))
            self.blocks = [Block(self._log, block) for block in content]
            return
        for member in ("content", "stop_reason", "stop_sequence"):
            if message.get(member):
                fault, due = (
                    f"the Message has its {member} at the start",
                    Description("[]" if member == "content" else "null"),
                )
                self._log.add("messages.stream.start", fault, f"/message/{member}", due, message[member])

    def _block(self, name: str, index: int | None) -> Block:
        log, count = self._log, len(self.blocks)
        block = self._by_index.get(index) if index is not None else None
        if name != START and block is None and self.blocks and self.blocks[-1] in self._open:
            log.same(_INDEX, "the event has the index of no block", "/index", count - 1, index)
            return self.blocks[-1]
        if block is None or (name == START and block not in self._open):
            log.same(_INDEX, "a new block has the wrong index", "/index", count, index)
            if self._open:
                log.add("messages.stream.overlap", "a block starts before the last one stops", "", Description(STOP))
            block = self._by_index[count if index is None else index] = Block(log)
            self.blocks.append(block)
        return block

    def _close(self, delta: Json, usage: Json) -> None:
        log = self._log
        if self._open:
            log.add(ORDER, "the Message ends before a block stops", "", Description(STOP), Description("message_delta"))
        for member in ("stop_reason", "stop_sequence"):
            if delta.get(member) is not None:
                log.same(ORDER, f"{member} changes", f"/delta/{member}", self._head.get(member), delta[member])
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
                is_misnamed(data, {DELTA: _MEMBERS[DELTA]}, "", log)
            continue
        if name == "message_stop" and message.came_whole and machine.state == "content":
            machine.state = "closing"
        if not machine.advance(name, log, "messages.stream.end" if machine.state in ("failed", "ended") else ORDER):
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


def _arguments(blocks: list[Block], document: Json, log: BreachLog) -> dict[int, str | None]:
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
