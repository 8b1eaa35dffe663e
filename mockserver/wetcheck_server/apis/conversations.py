"""OpenAI's conversations: lists of items that responses read and add to."""

from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from wetcheck_server.apis import codec, decoding, responses_items, stored_items
from wetcheck_server.apis.responses_history import resolve_references
from wetcheck_server.apis.storage import ENTRY_BYTES, Storage
from wetcheck_server.apis.stored_items import Conversation, StoredItem
from wetcheck_server.apis.stored_responses import item_list, page
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.rules import fields
from wetcheck_server.turn import Turn
from wetcheck_server.wire_format import Json

MAX_ADDED_ITEMS = 20


class _Request(Struct):
    items: list[Raw] | None = None
    metadata: Any = None


_REQUEST, _ITEMS = Decoder(_Request), Decoder(list[responses_items.Item])


class Conversations:
    def __init__(self, storage: Storage, add_tools: responses_items.AddTools) -> None:
        self._storage = storage
        self._add_tools = add_tools

    def routes(self) -> codec.Routes:
        return {
            "/v1/conversations": {"POST": self._create},
            "/v1/conversations/{id}": {"GET": self._retrieve, "POST": self._update, "DELETE": self._delete},
            "/v1/conversations/{id}/items": {"GET": lambda turn: page(turn, self._find(turn).items), "POST": self._add},
            "/v1/conversations/{id}/items/{item}": {"GET": self._retrieve_item, "DELETE": self._delete_item},
        }

    def _find(self, turn: Turn, to_extend: bool = False) -> Conversation:
        return stored_items.find_conversation(self._storage, turn, turn.parameters["id"], to_extend)

    def _create(self, turn: Turn) -> Encoded:
        sent, ids = decoding.decode(turn.body or b"{}", _REQUEST), self._storage.ids()
        items, metadata = self._checked(turn, sent.items or []), _metadata(turn, sent)
        conversation_id = ids.id("conv_")
        conversation = Conversation(ids.now(), metadata, [], size=ENTRY_BYTES + len(encode(metadata)))
        self._storage.put(turn.key, conversation_id, conversation)
        stored_items.add_to_conversation(self._storage, turn, conversation_id, conversation, items)
        return _shown(conversation_id, conversation)

    def _retrieve(self, turn: Turn) -> Encoded:
        return _shown(turn.parameters["id"], self._find(turn))

    def _update(self, turn: Turn) -> Encoded:
        conversation, metadata = self._find(turn), _metadata(turn, decoding.decode(turn.body, _REQUEST))
        size = conversation.size + len(encode(metadata)) - len(encode(conversation.metadata))
        conversation.metadata = metadata
        self._storage.resize(turn.key, turn.parameters["id"], conversation, size)
        return self._retrieve(turn)

    def _delete(self, turn: Turn) -> Encoded:
        self._find(turn)
        self._storage.delete(turn.key, turn.parameters["id"])
        return as_json({"id": turn.parameters["id"], "object": "conversation.deleted", "deleted": True})

    def _add(self, turn: Turn) -> Encoded:
        conversation, sent = self._find(turn, to_extend=True), decoding.decode(turn.body, _REQUEST)
        if sent.items is None:
            raise fields.missing("items")
        items = self._checked(turn, sent.items)
        added = stored_items.add_to_conversation(self._storage, turn, turn.parameters["id"], conversation, items)
        return item_list(added, False)

    def _retrieve_item(self, turn: Turn) -> Encoded:
        return as_json(_item_in(turn, self._find(turn)).json)

    def _delete_item(self, turn: Turn) -> Encoded:
        unwanted = _item_in(turn, conversation := self._find(turn))
        conversation.items = [item for item in conversation.items if item is not unwanted]
        size = conversation.size - stored_items.size_of([unwanted])
        self._storage.resize(turn.key, turn.parameters["id"], conversation, size)
        return self._retrieve(turn)

    def _checked(self, turn: Turn, sent: list[Raw]) -> list[StoredItem]:
        """Each item is read now, so that a bad one cannot make the conversation useless."""
        if len(sent) > MAX_ADDED_ITEMS:
            raise invalid(f"At most {MAX_ADDED_ITEMS} items can be added at a time.", "items", "array_above_max_length")
        decoded = decoding.decode(encode(sent), _ITEMS, "items")
        own = [item for item in decoded if not item.is_reference and item.type != "reasoning"]
        responses_items.read(turn, own, 0, [], self._add_tools)
        return resolve_references(self._storage, turn, decoded, [StoredItem(item) for item in sent])


def _metadata(turn: Turn, sent: _Request) -> Json:
    given = {} if sent.metadata is None else {"metadata": sent.metadata}
    fields.honoured(given, turn.persona.fields["responses"], turn.limits.hint_bytes, False)
    return sent.metadata or {}


def _item_in(turn: Turn, conversation: Conversation) -> StoredItem:
    if found := next((item for item in conversation.items if item.id == turn.parameters["item"]), None):
        return found
    raise ApiError(404, f"Item with id '{clip(turn.parameters['item'])}' not found.")


def _shown(conversation_id: str, conversation: Conversation) -> Encoded:
    head = {"id": conversation_id, "object": "conversation"}
    return as_json({**head, "created_at": conversation.created_at, "metadata": conversation.metadata})
