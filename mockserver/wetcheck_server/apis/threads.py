"""Anthropic's threads: a conversation that is stored under the id of each reply, and continued from the latest."""

from collections.abc import Sequence

from msgspec import Raw, Struct
from msgspec.json import decode, encode

from wetcheck_server.apis import decoding
from wetcheck_server.apis.storage import ENTRY_BYTES, Entry, Storage
from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.turn import Call, Continuation, Message, Tool, Turn
from wetcheck_server.wire_format import Json


class _Sent(Struct, omit_defaults=True):
    messages: list[Raw]
    system: Raw = Raw()
    tools: Raw = Raw()


class StoredTurn(Entry):
    messages: Sequence[Message]
    """What the request and its reply added; or, with `is_whole`, the history after a compaction."""
    is_whole: bool
    tools: Sequence[Tool]
    hosted: Sequence[str]
    removed: dict[str, Tool]
    request: bytes
    content: bytes
    continued: bool = False
    in_flight: bool = False


class Thread(Continuation):
    def __init__(self, storage: Storage, turn: Turn) -> None:
        """Raises ApiError if the request names a reply that it cannot continue from."""
        self._storage = storage
        self._held: StoredTurn | None = None
        self.previous: str | None = None
        self.turns: list[StoredTurn] = []
        self.earlier: list[Message] = []
        self.tools: Sequence[Tool] = ()
        self.hosted: Sequence[str] = ()
        if turn.options["thread"]["type"] == "continue":
            self._load(turn)
        elif turn.options["thread"].get("previous_message_id") is not None:
            raise invalid("'previous_message_id' needs the type 'continue'.", "thread.previous_message_id")

    def hold(self) -> None:
        if self.turns:
            self._held = self.turns[-1]
            self._held.in_flight = True

    def release(self) -> None:
        if self._held:
            self._held.in_flight = False
        # The turn stays in a journal, and must not keep alive what the storage has forgotten.
        self._held, self.turns, self.earlier = None, [], []

    def save(self, turn: Turn, message_id: str, blocks: list[Json]) -> None:
        known = len(self.earlier)
        is_whole = not (0 < known <= len(turn.messages) and turn.messages[known - 1] is self.earlier[-1])
        added = list(turn.messages if is_whole else turn.messages[known:])
        # A reply is not read like a request, because a model may say what a caller may not, such as broken arguments.
        text = "\n".join(block.get("text", "") for block in blocks if block.get("type") == "text")
        calls, valid = [], []
        for block in blocks:
            if block.get("type") == "tool_use":
                arguments = encode(block.get("input", {})).decode()
                if (value := decoding.object_in(arguments)) == {}:
                    arguments = "{}"
                calls.append(Call(block.get("name", ""), arguments, block.get("id", "")))
                block = block | {"input": value}
            valid.append(block)
        added.append(Message("assistant", text, (), calls))
        content = encode(valid)
        size = 2 * (len(turn.body) + len(content)) + turn.unpacked_bytes + ENTRY_BYTES * (len(added) + 1)
        entry = StoredTurn(
            added,
            is_whole,
            self.tools,
            self.hosted,
            turn.options.get("removed_tools", {}),
            turn.body,
            content,
            size=size,
            previous=self.previous,
        )
        self._storage.put(turn.key, message_id, entry)
        if self._held:
            self._held.continued = True

    def whole_body(self, turn: Turn) -> bytes:
        body = decode(turn.body, type=dict[str, object])
        del body["thread"]
        if not self.turns:
            return encode(body)
        messages: list[object] = []
        for stored in self.turns:
            messages += decode(stored.request, type=_Sent).messages
            messages.append({"role": "assistant", "content": Raw(stored.content)})
        first = decode(self.turns[0].request, type=_Sent)
        kept = {name: value for name in ("system", "tools") if len(value := getattr(first, name))}
        return encode(body | kept | {"messages": messages + decode(turn.body, type=_Sent).messages})

    def keep(self, turn: Turn, response: Json) -> None:
        if isinstance(response.get("id"), str) and isinstance(response.get("content"), list):
            self.save(turn, response["id"], [block for block in response["content"] if isinstance(block, dict)])

    def _load(self, turn: Turn) -> None:
        self.previous = previous = turn.options["thread"].get("previous_message_id") or ""
        try:
            chain = self._storage.chain(turn.key, previous, StoredTurn, "thread")
            self.turns = [stored for _, stored in chain][::-1]
        except LookupError:
            raise _error(404, "thread_not_found", f"No thread was found for the message '{clip(previous)}'.") from None
        if self.turns[-1].continued:
            raise _error(400, "thread_already_continued", f"The message '{previous}' has already been continued.")
        if self.turns[-1].in_flight:
            raise _error(400, "thread_continue_in_flight", f"Another request is continuing from '{previous}'.")
        for stored in self.turns:
            if stored.is_whole:
                self.earlier.clear()
            self.earlier += stored.messages
        self.tools, self.hosted = self.turns[-1].tools, self.turns[-1].hosted
        turn.options["removed_tools"] = self.turns[-1].removed.copy()


def _error(status: int, code: str, message: str) -> ApiError:
    error = ApiError(status, message, code)
    error.details = {"error_code": code}
    return error
