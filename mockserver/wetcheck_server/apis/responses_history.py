"""Responses: the stored history that a request builds on, and storing its response."""

from collections.abc import Callable, Sequence

import msgspec
from msgspec import Raw
from msgspec.json import decode, encode

from wetcheck_server.apis import stored_items
from wetcheck_server.apis.responses_items import Item
from wetcheck_server.apis.storage import ENTRY_BYTES, Storage, require_room
from wetcheck_server.apis.stored_items import Conversation, StoredItem, StoredResponse
from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.turn import Continuation, Message, Turn
from wetcheck_server.wire_format import Json


class ResponseHistory(Continuation):
    """What one request has to do with the storage."""

    earlier: Sequence[StoredItem] = ()
    input: list[StoredItem] | None = None
    """The request's own items, if it refers to stored ones."""
    conversation_id: str | None = None
    before: tuple[Sequence[StoredItem], int] = ((), 0)
    response_id: str | None = None
    """Set when a background response is given its id before it has a reply."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage

    def resolve(self, turn: Turn, sent: list[Item], refers: bool) -> Sequence[Item | Message]:
        """The stored items, and then the request's own, with each reference replaced by its item."""
        previous, conversation = turn.options.get("previous_response_id"), turn.options.get("conversation")
        if previous is not None and conversation is not None:
            message = "'previous_response_id' and 'conversation' cannot both be set."
            raise invalid(message, None, "mutually_exclusive_parameters")
        if previous is not None:
            self.earlier = self._chain(turn, previous)
        elif conversation is not None:
            self.conversation_id = conversation if isinstance(conversation, str) else conversation["id"]
            items = stored_items.find_conversation(self.storage, turn, self.conversation_id or "", True).items
            self.earlier, self.before = items[:], (items, len(items))
        own: Sequence[Item | Message] = sent
        if refers:
            self.input = resolve_references(self.storage, turn, sent, stored_items.input_of(turn.body))
            pairs = zip(sent, self.input, strict=True)
            own = [stored.read(turn) if item.is_reference else item for item, stored in pairs]
        return [*(item.read(turn) for item in self.earlier), *own] if self.earlier else own

    def save(self, turn: Turn, response_id: str, response: bytes, item_ids: Sequence[str]) -> StoredResponse | None:
        """Stores a response as the request asks, and adds its items to the request's conversation."""
        if self.conversation_id and (conversation := self.storage.get(turn.key, self.conversation_id, Conversation)):
            items = [*self._own_items(turn), *stored_items.output_of(response)]
            stored_items.add_to_conversation(self.storage, turn, self.conversation_id, conversation, items)
        if entry := self._put(turn, response_id, response):
            stored_items.index(self.storage, turn, item_ids, response_id)
        return entry

    def queue(self, turn: Turn, response: Json, cancel: Callable[[], object]) -> None:
        self.response_id = response["id"]
        if entry := self._put(turn, response["id"], encode(response)):
            entry.queued, entry.cancel = response, cancel

    def fail(self, turn: Turn, error: ApiError) -> None:
        entry = self.storage.get(turn.key, self.response_id or "", StoredResponse)
        if entry and entry.queued and entry.cancel:
            failure = {"code": "rate_limit_exceeded" if error.status == 429 else "server_error"}
            failed = entry.queued | {"status": "failed", "error": failure | {"message": error.message}}
            entry.response, entry.queued, entry.cancel = encode(failed), None, None

    def release(self) -> None:
        # The turn stays in a journal, and must not keep alive what the storage has forgotten.
        self.earlier, self.input, self.before = (), None, ((), 0)

    def whole_body(self, turn: Turn) -> bytes:
        if not (self.earlier or self.input or self.conversation_id):
            return turn.body
        body = decode(turn.body, type=dict[str, Raw])
        for name in ("previous_response_id", "conversation"):
            body.pop(name, None)
        items = [decode(item.json) for item in (*self.earlier, *self._own_items(turn))]
        # An id would make a provider look the item up, and reasoning means nothing without its id.
        items = [item for item in items if item.get("type") != "reasoning"]
        whole = [{name: value for name, value in item.items() if name != "id"} for item in items]
        return encode({**body, "input": whole})

    def keep(self, turn: Turn, response: Json) -> None:
        try:
            named = msgspec.convert(response, _Identified)
        except msgspec.ValidationError:
            return
        self.save(turn, named.id, encode(response), [item.id for item in named.output if item.id])

    def _own_items(self, turn: Turn) -> list[StoredItem]:
        return self.input or stored_items.input_of(turn.body)

    def _put(self, turn: Turn, response_id: str, response: bytes) -> StoredResponse | None:
        wanted = turn.options.get("store", True) or turn.options.get("background", False)
        if turn.socket:
            turn.socket.latest = response_id
        elif not wanted:
            return None
        entry = StoredResponse(
            response,
            turn.body,
            self.input,
            conversation=self.before,
            hidden=not wanted,
            size=len(response) + len(turn.body) + (stored_items.size_of(self.input) if self.input else ENTRY_BYTES),
            previous=turn.options.get("previous_response_id"),
        )
        self.storage.put(turn.key, response_id, entry)
        return entry

    def _chain(self, turn: Turn, last_id: str) -> list[StoredItem]:
        parts: list[Sequence[StoredItem]] = []
        try:
            for entry_id, entry in self.storage.chain(turn.key, last_id, StoredResponse, "previous_response_id"):
                if not parts and entry.hidden and not (turn.socket and turn.socket.latest == last_id):
                    raise LookupError(last_id)
                if entry.cancel:
                    raise invalid(f"The response '{entry_id}' is not complete yet.", "previous_response_id")
                given, made = entry.open(self.storage, turn, entry_id)
                parts += (made, given, entry.conversation[0][: entry.conversation[1]])
        except LookupError:
            message = f"Previous response with id '{clip(last_id)}' not found."
            raise invalid(message, "previous_response_id", "previous_response_not_found") from None
        return [item for part in reversed(parts) for item in part]


class _OutputItem(msgspec.Struct):
    id: str | None = None


class _Identified(msgspec.Struct):
    id: str
    output: list[_OutputItem]


def has_references(sent: list[Item]) -> bool:
    for item in sent:  # noqa: SIM110  # `any` is twice as slow, and each request comes here
        if item.id is not None and item.is_reference:
            return True
    return False


def resolve_references(storage: Storage, turn: Turn, sent: list[Item], items: list[StoredItem]) -> list[StoredItem]:
    """`sent` and `items` are the same items, decoded and as JSON."""
    find, resolved = stored_items.ItemFinder(storage, turn), []
    for item, stored in zip(sent, items, strict=True):
        resolved.append(find(item.id or "") if item.is_reference else stored)
    require_room(stored_items.size_of(resolved), "input")
    return resolved
