"""The grammar of one block in a Messages stream."""

from collections import defaultdict

from wetcheck.judge.breach_log import BreachLog, Description, one_of
from wetcheck.judge.formats.messages import body as messages
from wetcheck.judge.formats.messages.citations import CITATION
from wetcheck.judge.shape import STRING, is_misnamed
from wetcheck.judge.state_machine import StateMachine, Table
from wetcheck.judge.values import Json, as_object, as_objects, as_text, parse_or_none

ORDER = "messages.stream.order"
START, DELTA, STOP = "content_block_start", "content_block_delta", "content_block_stop"
_BLOCK: Table = {"new": {START: "open"}, "open": {DELTA: "open", STOP: "closed"}, "closed": {}}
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


def is_called_by_code(block: Json) -> bool:
    """Whether the model's own program made the call. Such a call is not generated, so it comes whole."""
    return as_text(as_object(block.get("caller")).get("type")).startswith("code_execution")


class Block:
    def __init__(self, log: BreachLog, start: Json | None = None) -> None:
        self._log = log
        self.machine = StateMachine(_BLOCK, "its block")
        self._start = start or {}
        self._pieces: defaultdict[str, list[str]] = defaultdict(list)
        self._citations: list[Json] = []

    def take(self, name: str, event: Json) -> None:
        if not self.machine.advance(name, self._log, ORDER):
            return
        if name == START:
            self._start = block = event.get("content_block", {})
            member = {"text": "text", "thinking": "thinking", "tool_use": "input"}.get(block.get("type", ""))
            if member and block.get(member) and not is_called_by_code(block):
                where, empty = f"/content_block/{member}", type(block[member])()
                self._log.add("messages.stream.block-start", "a block starts filled", where, empty, block[member])
        elif name == DELTA:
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
                    ORDER, "thinking follows its signature", "", Description(STOP), Description(delta["type"])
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
