"""The list of models, in OpenAI's shape and in Anthropic's."""

from wetcheck_server.wire_format import Json

_CREATED, _CREATED_AT = 1_735_689_600, "2025-01-01T00:00:00Z"


def openai_entry(model: str, owner: str) -> Json:
    return {"id": model, "object": "model", "created": _CREATED, "owned_by": owner}


def openai_list(entries: list[Json]) -> Json:
    return {"object": "list", "data": entries}


def anthropic_entry(model: str, owner: str) -> Json:
    return {"type": "model", "id": model, "display_name": model, "created_at": _CREATED_AT, "lifecycle": "active"}


def anthropic_list(entries: list[Json]) -> Json:
    first, last = (entries[0]["id"], entries[-1]["id"]) if entries else (None, None)
    return {"data": entries, "has_more": False, "first_id": first, "last_id": last}
