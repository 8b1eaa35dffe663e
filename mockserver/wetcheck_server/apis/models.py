"""The list of models, in OpenAI's shape and in Anthropic's."""

from collections.abc import Sequence
from typing import Any

from wetcheck_server.apis.envelopes import Family

_CREATED, _CREATED_AT = 1_735_689_600, "2025-01-01T00:00:00Z"


def one(family: Family, model: str, owner: str) -> dict[str, Any]:
    if family == "anthropic":
        return {"type": "model", "id": model, "display_name": model, "created_at": _CREATED_AT, "lifecycle": "active"}
    return {"id": model, "object": "model", "created": _CREATED, "owned_by": owner}


def listing(family: Family, models: Sequence[str], owner: str) -> dict[str, Any]:
    data = [one(family, model, owner) for model in models]
    if family == "anthropic":
        first, last = (models[0], models[-1]) if models else (None, None)
        return {"data": data, "has_more": False, "first_id": first, "last_id": last}
    return {"object": "list", "data": data}
