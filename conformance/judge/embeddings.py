"""OpenAI's embeddings, and the checks on vectors that Ollama's share."""

import math
import struct
from base64 import b64decode
from collections.abc import Sequence
from typing import Any

from conformance.judge.asked import Asked
from conformance.judge.judgement import Reply
from conformance.judge.notes import Notes, Words
from conformance.judge.shape import COUNT, NAME, NUMBER, Shape, array, fields, word
from conformance.judge.values import as_count

_VECTOR = {**array(NUMBER), "type": ["array", "string"], "title": "an array of numbers, or base64"}
_BODY = Shape(
    "embeddings.shape",
    fields(
        {
            "object": word("list"),
            "model": NAME,
            "data": array(fields({"object": word("embedding"), "index": COUNT, "embedding": _VECTOR})),
            "usage": fields({"prompt_tokens": COUNT, "total_tokens": COUNT}),
        }
    ),
)


def body(document: Any, asked: Asked, notes: Notes) -> Reply:
    found = _BODY.check(document, notes)
    if "data" in found:
        items = found["data"]
        check_count(len(items), "/data", asked, notes)
        # Clients either sort by index or trust the order, and only this satisfies both.
        for place, item in enumerate(items):
            where = f"/data/{place}/index"
            notes.same("embeddings.index", "an embedding is not at its index", where, place, item.get("index"))
        vectors = {f"/data/{place}/embedding": item.get("embedding") for place, item in enumerate(items)}
        check_vectors({where: _numbers(vector, where, asked, notes) for where, vector in vectors.items()}, asked, notes)
    sent, total = (found.get("usage", {}).get(name) for name in ("prompt_tokens", "total_tokens"))
    notes.same("usage.total", "the total is not the input", "/usage/total_tokens", sent, total)
    if sent == 0 and asked.body.get("input"):
        notes.add("usage.plausible", "the usage counts no input", "/usage/prompt_tokens", Words("more than 0"), 0)
    return Reply(document=document)


def check_count(count: int, where: str, asked: Asked, notes: Notes) -> None:
    if inputs := asked.body.get("input"):
        # A list of integers is one input, in tokens.
        due = len(inputs) if isinstance(inputs, list) and not isinstance(inputs[0], int) else 1
        notes.same("embeddings.count", "the number of embeddings is not that of the inputs", where, due, count)


def _numbers(vector: Any, where: str, asked: Asked, notes: Notes) -> Sequence[Any] | None:
    packed, due = isinstance(vector, str), asked.body.get("encoding_format") == "base64"
    if vector is not None and asked.body and packed != due:
        forms = [Words("base64" if each else "an array") for each in (due, packed)]
        notes.add("embeddings.encoding", "an embedding is not in the encoding that was asked for", where, *forms)
    if not packed:
        return list(vector) if vector is not None else None
    try:
        data = b64decode(vector, validate=True)
        return struct.unpack(f"<{len(data) // 4}f", data)
    except (ValueError, struct.error):
        notes.add("embeddings.vector", "an embedding cannot be decoded", where, Words("base64 of float32"), vector)
        return None


def check_vectors(vectors: dict[str, Sequence[Any] | None], asked: Asked, notes: Notes) -> None:
    first, wanted = None, as_count(asked.body.get("dimensions"))
    for where, vector in vectors.items():
        if vector is None:
            continue
        first = first or len(vector)
        if not vector:
            notes.add("embeddings.vector", "an embedding is empty", where)
        elif wanted:
            notes.same("embeddings.dimensions", "an embedding has other dimensions", where, wanted, len(vector))
        else:
            notes.same("embeddings.vector", "the embeddings differ in length", where, first, len(vector))
        if not all(math.isfinite(number) for number in vector if type(number) is float):
            notes.add("embeddings.vector", "an embedding has a number that is not finite", where)
