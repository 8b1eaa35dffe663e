"""The endpoints that show, cancel and delete a stored response."""

from collections.abc import Sequence

from msgspec.json import encode

from wetcheck_server.apis import codec, stored_items
from wetcheck_server.apis.storage import Storage
from wetcheck_server.apis.stored_items import StoredItem, StoredResponse
from wetcheck_server.encoded import JSON, Encoded, as_json
from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.turn import Turn

MAX_PAGE = 100


class StoredResponses:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def routes(self) -> codec.Routes:
        return {
            "/v1/responses/{id}": {"GET": self._retrieve, "DELETE": self._delete},
            "/v1/responses/{id}/cancel": {"POST": self._cancel},
            "/v1/responses/{id}/input_items": {"GET": self._input_items},
        }

    def _find(self, turn: Turn) -> StoredResponse:
        entry = self._storage.get(turn.key, turn.parameters["id"], StoredResponse)
        if entry is None or entry.hidden:
            raise ApiError(404, f"Response with id '{clip(turn.parameters['id'])}' not found.")
        return entry

    def _retrieve(self, turn: Turn) -> Encoded:
        entry = self._find(turn)
        if turn.parameters.get("stream") == "true":
            if entry.events is None:
                raise invalid("Only a response that was made with 'background' and 'stream' can be streamed.", "stream")
            return codec.event_stream(entry.events[_number(turn, "starting_after", -1, 0, 10**9) + 1 :])
        if entry.queued and entry.cancel:
            return as_json(entry.queued | {"status": "in_progress"})
        entry.queued = None
        return Encoded(200, {"Content-Type": JSON}, [entry.response])

    def _delete(self, turn: Turn) -> Encoded:
        entry = self._find(turn)
        entry.hidden = True
        if entry.cancel:
            entry.cancel()
        return as_json({"id": turn.parameters["id"], "object": "response.deleted", "deleted": True})

    def _cancel(self, turn: Turn) -> Encoded:
        """A scripted reply is ready at once. It still counts as running until its caller has seen it end."""
        entry = self._find(turn)
        if entry.queued is None:
            raise invalid("Only a background response that has not ended can be cancelled.", None, None)
        if entry.cancel:
            entry.cancel()
        entry.queued["status"] = "cancelled"
        entry.response, entry.output, entry.cancel, entry.events = encode(entry.queued), None, None, None
        return as_json(entry.queued)

    def _input_items(self, turn: Turn) -> Encoded:
        entry, response_id = self._find(turn), turn.parameters["id"]
        given, _ = entry.open(self._storage, turn, response_id)
        if not entry.listed:
            given = entry.input = stored_items.listed(self._storage, turn, given, response_id)
            entry.listed = True
        return page(turn, given)


def page(turn: Turn, items: Sequence[StoredItem]) -> Encoded:
    """The part of a list that the query's `order`, `after` and `limit` ask for."""
    order, after = turn.parameters.get("order", "desc"), turn.parameters.get("after")
    if order not in ("asc", "desc"):
        raise invalid("'order' is 'asc' or 'desc'.", "order")
    ordered, start = items if order == "asc" else items[::-1], 0
    if after is not None:
        start = next((place for place, item in enumerate(ordered, 1) if item.id == after), 0)
        if not start:
            raise ApiError(404, f"Item with id '{clip(after)}' not found.", None, "after")
    end = start + _number(turn, "limit", 20, 1, MAX_PAGE)
    return item_list(ordered[start:end], end < len(ordered))


def item_list(items: Sequence[StoredItem], has_more: bool) -> Encoded:
    first, last = (items[0].id, items[-1].id) if items else (None, None)
    data = [item.json for item in items]
    return as_json({"object": "list", "data": data, "first_id": first, "last_id": last, "has_more": has_more})


def _number(turn: Turn, name: str, default: int, least: int, most: int) -> int:
    text = turn.parameters.get(name)
    if text is None:
        return default
    if not (text.isdecimal() and len(text) <= len(str(most)) and least <= int(text) <= most):
        raise invalid(f"'{name}' is a whole number from {least} to {most}.", name)
    return int(text)
