"""Stored responses and conversations, and the items that they hold."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Raw, Struct
from msgspec.json import Decoder, decode, encode

from wetcheck_server.apis import decoding, responses_items
from wetcheck_server.apis.responses_items import Item
from wetcheck_server.apis.storage import ENTRY_BYTES, Entry, Storage, require_room
from wetcheck_server.errors import ApiError, clip
from wetcheck_server.turn import Message, Turn
from wetcheck_server.wire_format import Json

_ID_PREFIXES = {"message": "msg_", "function_call": "fc_", "function_call_output": "fco_", "reasoning": "rs_"}


class _Items(Struct):
    input: str | list[Raw] | None = None
    output: list[Raw] = []


class _Named(Struct):
    id: str | None = None


_ITEM, _ITEMS, _NAMED = Decoder(Item), Decoder(_Items), Decoder(_Named)


class StoredItem(Struct, gc=False):
    json: Raw
    decoded: Item | Message | None = None

    @property
    def id(self) -> str | None:
        return _NAMED.decode(self.json).id

    def read(self, turn: Turn) -> Item | Message:
        if self.decoded is None:
            self.decoded = responses_items.read_once(turn, decoding.decode(bytes(self.json), _ITEM, "input"))
        return self.decoded


class StoredResponse(Entry):
    """Most responses are never asked for again, so the request and the response stay as bytes until one is."""

    response: bytes
    request: bytes = b""
    input: list[StoredItem] | None = None
    output: list[StoredItem] | None = None
    conversation: tuple[Sequence[StoredItem], int] = ((), 0)
    """Its conversation's items, and how many of them came before it."""
    listed: bool = False
    """Its input items have been given ids."""
    hidden: bool = False
    """It was deleted, or made with `store: false` on a WebSocket. It is only history for the turns after it."""
    queued: Json | None = None
    """A background response as its caller last saw it, until the caller has seen it end."""
    cancel: Callable[[], object] | None = None
    events: list[bytes] | None = None

    def open(self, storage: Storage, turn: Turn, own_id: str) -> tuple[list[StoredItem], list[StoredItem]]:
        """Its input items and its output items."""
        if self.input is None or self.output is None:
            self.input = input_of(self.request) if self.input is None else self.input
            self.request, self.output = b"", output_of(self.response)
            events = sum(map(len, self.events or ()))
            storage.resize(turn.key, own_id, self, len(self.response) + events + size_of(self.input + self.output))
        return self.input, self.output


class Conversation(Entry):
    created_at: int
    metadata: Json
    items: list[StoredItem]
    """Responses share this list. Append to it, but replace it to remove an item."""


class _Place(Entry):
    """`previous` is the id of the response or the conversation that holds the item."""


def input_of(body: bytes) -> list[StoredItem]:
    sent = _ITEMS.decode(body).input
    if isinstance(sent, str):
        return [StoredItem(Raw(encode({"role": "user", "content": sent})))]
    return [StoredItem(item.copy()) for item in sent or ()]


def output_of(response: bytes) -> list[StoredItem]:
    return [StoredItem(item) for item in _ITEMS.decode(response).output]


def size_of(items: Iterable[StoredItem]) -> int:
    """An item is held twice: as JSON, and decoded."""
    return sum(2 * len(item.json) + ENTRY_BYTES for item in items)


def index(storage: Storage, turn: Turn, item_ids: Iterable[str], holder_id: str) -> None:
    place = _Place(previous=holder_id)
    for item_id in item_ids:
        storage.put(turn.key, item_id, place)


def listed(storage: Storage, turn: Turn, items: Iterable[StoredItem], holder_id: str) -> list[StoredItem]:
    """Items as a provider lists them: with an id that a request can refer to, a type, and content in parts."""
    complete = []
    for item in items:
        sent = decode(item.json)
        kind = sent["type"] = sent.get("type") or "message"
        sent["id"] = sent.get("id") or storage.ids().id(_ID_PREFIXES.get(kind, "item_"))
        if kind.endswith(("message", "_call", "_output")):
            sent["status"] = sent.get("status") or "completed"
        if kind == "message" and isinstance(text := sent.get("content"), str):
            said = {"type": "output_text", "annotations": [], "logprobs": []}
            sent["content"] = [{"text": text} | (said if sent.get("role") == "assistant" else {"type": "input_text"})]
        complete.append(StoredItem(Raw(encode(sent)), item.decoded))
        if not storage.get(turn.key, sent["id"], Entry):
            index(storage, turn, [sent["id"]], holder_id)
    return complete


def add_to_conversation(
    storage: Storage, turn: Turn, conversation_id: str, conversation: Conversation, items: Iterable[StoredItem]
) -> list[StoredItem]:
    added = listed(storage, turn, items, conversation_id)
    conversation.items += added
    storage.resize(turn.key, conversation_id, conversation, conversation.size + size_of(added))
    return added


class ItemFinder:
    """Finds items by id. It reads each response or conversation once, however many of its items are wanted."""

    def __init__(self, storage: Storage, turn: Turn) -> None:
        self._storage = storage
        self._turn = turn
        self._held: dict[str, dict[str | None, StoredItem]] = {}

    def __call__(self, item_id: str) -> StoredItem:
        place = self._storage.get(self._turn.key, item_id, _Place)
        holder_id = (place.previous if place else None) or ""
        if holder_id not in self._held:
            self._held[holder_id] = {item.id: item for item in self._items_of(holder_id)}
        if found := self._held[holder_id].get(item_id):
            return found
        message = f"Item with id '{clip(item_id)}' not found. Items are not persisted when `store` is set to false."
        raise ApiError(404, message, None, "input")

    def _items_of(self, holder_id: str) -> list[StoredItem]:
        holder = self._storage.get(self._turn.key, holder_id, Entry)
        if isinstance(holder, StoredResponse) and not holder.hidden:
            given, made = holder.open(self._storage, self._turn, holder_id)
            return given + made
        return holder.items if isinstance(holder, Conversation) else []


def find_conversation(storage: Storage, turn: Turn, conversation_id: str, to_extend: bool = False) -> Conversation:
    if not (conversation := storage.get(turn.key, conversation_id, Conversation)):
        raise ApiError(404, f"Conversation with id '{clip(conversation_id)}' not found.")
    if to_extend:
        require_room(conversation.size, "conversation")
    return conversation
