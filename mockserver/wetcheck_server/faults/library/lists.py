"""Models and embeddings."""

import struct
from base64 import b64decode
from dataclasses import replace

from wetcheck_server.faults.editable import EditableResponse
from wetcheck_server.faults.edits import change, error_response, put, remove, when
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault

MODELS = AppliesTo(("models",))
EMBEDDINGS = AppliesTo(("embeddings",), persona="openai")


def _floats(embedding: str | list[float]) -> list[float]:
    if not isinstance(embedding, str):
        return embedding
    return [number for (number,) in struct.iter_unpack("<f", b64decode(embedding))]


def _lose_ids_with_a_slash(response: EditableResponse) -> None:
    change("/data", lambda models: models + [model | {"id": f"acme/{model.get('id')}"} for model in models[:1]])(
        response
    )
    if "acme" in response.exchange.path:
        error_response(404, "Not found.")(response)


FAULTS: dict[str, LibraryFault] = {
    "models-no-object": Editing(MODELS, "The list has no `object`.", when("/object", "list", remove("/object"))),
    "models-bare-entries": Editing(
        MODELS, "Entries lack `created` and `owned_by`.", remove("/data/*/created", "/data/*/owned_by")
    ),
    "models-empty-id": Editing(
        MODELS, "One entry has an empty id.", change("/data", lambda data: data + [m | {"id": ""} for m in data[:1]])
    ),
    "models-empty-list": Editing(MODELS, "The list is empty.", put("/data", [])),
    "models-slash-not-found": Editing(MODELS, "A listed id with a slash cannot be retrieved.", _lose_ids_with_a_slash),
    "models-retrieves-another": Editing(MODELS, "Retrieval gives another model.", put("/id", "another")),
    "embeddings-ignore-base64": Editing(
        EMBEDDINGS, "base64 is answered in floats.", change("/data/*/embedding", _floats)
    ),
    "embeddings-no-first-index": Editing(EMBEDDINGS, "The first item has no index.", remove("/data/0/index")),
    "embeddings-index-shared": Editing(EMBEDDINGS, "Every item has index 0.", put("/data/*/index", 0)),
    "embeddings-item-lost": Editing(EMBEDDINGS, "A batch loses its last item.", change("/data", lambda d: d[:-1] or d)),
    "embeddings-no-usage": Editing(EMBEDDINGS, "The reply has no `usage`.", remove("/usage")),
    "embeddings-refuse-tokens": Editing(
        replace(EMBEDDINGS, request=r'"input": ?\[[\[ ]*\d'),
        "Token ids are refused.",
        error_response(422, "Expected text."),
    ),
}
