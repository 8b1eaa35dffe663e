"""OpenAI's embeddings, and the checks on vectors that Ollama's share."""

import math
import struct
from base64 import b64decode
from collections.abc import Sequence
from typing import Any

from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.judgement import Reply
from wetcheck.judge.shape import COUNT, NAME, NUMBER, Shape, array, enum, fields
from wetcheck.judge.values import as_count
from wetcheck.judge.wire_format import ParsedRequest, WireFormat

_VECTOR = {**array(NUMBER), "type": ["array", "string"], "title": "an array of numbers, or base64"}
_BODY = Shape(
    "embeddings.shape",
    fields(
        {
            "object": enum("list"),
            "model": NAME,
            "data": array(fields({"object": enum("embedding"), "index": COUNT, "embedding": _VECTOR})),
            "usage": fields({"prompt_tokens": COUNT, "total_tokens": COUNT}),
        }
    ),
)


def read_body(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    found = _BODY.check(document, log)
    if "data" in found:
        items = found["data"]
        check_count(len(items), "/data", request, log)
        # Clients either sort by index or trust the order, and only this satisfies both.
        for place, item in enumerate(items):
            where = f"/data/{place}/index"
            log.same("embeddings.index", "an embedding is not at its index", where, place, item.get("index"))
        vectors = {f"/data/{place}/embedding": item.get("embedding") for place, item in enumerate(items)}
        check_vectors({where: _numbers(vector, where, request, log) for where, vector in vectors.items()}, request, log)
    sent, total = (found.get("usage", {}).get(name) for name in ("prompt_tokens", "total_tokens"))
    log.same("usage.total", "the total is not the input", "/usage/total_tokens", sent, total)
    if sent == 0 and request.body.get("input"):
        log.add("usage.plausible", "the usage counts no input", "/usage/prompt_tokens", Description("more than 0"), 0)
    return Reply(document=document)


def check_count(count: int, where: str, request: ParsedRequest, log: BreachLog) -> None:
    if inputs := request.body.get("input"):
        # A list of integers is one input, in tokens.
        due = len(inputs) if isinstance(inputs, list) and not isinstance(inputs[0], int) else 1
        log.same("embeddings.count", "the number of embeddings is not that of the inputs", where, due, count)


def _numbers(vector: Any, where: str, request: ParsedRequest, log: BreachLog) -> Sequence[Any] | None:
    packed, due = isinstance(vector, str), request.body.get("encoding_format") == "base64"
    if vector is not None and request.body and packed != due:
        forms = [Description("base64" if each else "an array") for each in (due, packed)]
        log.add("embeddings.encoding", "an embedding is not in the encoding that was asked for", where, *forms)
    if not packed:
        return list(vector) if vector is not None else None
    try:
        data = b64decode(vector, validate=True)
        return struct.unpack(f"<{len(data) // 4}f", data)
    except (ValueError, struct.error):
        log.add("embeddings.vector", "an embedding cannot be decoded", where, Description("base64 of float32"), vector)
        return None


def check_vectors(vectors: dict[str, Sequence[Any] | None], request: ParsedRequest, log: BreachLog) -> None:
    first, wanted = None, as_count(request.body.get("dimensions"))
    for where, vector in vectors.items():
        if vector is None:
            continue
        first = first or len(vector)
        if not vector:
            log.add("embeddings.vector", "an embedding is empty", where)
        elif wanted:
            log.same("embeddings.dimensions", "an embedding has other dimensions", where, wanted, len(vector))
        else:
            log.same("embeddings.vector", "the embeddings differ in length", where, first, len(vector))
        if not all(math.isfinite(number) for number in vector if type(number) is float):
            log.add("embeddings.vector", "an embedding has a number that is not finite", where)


EMBEDDINGS = WireFormat(api="embeddings", routes=(("POST", "/embeddings"),), vendor="openai", read_body=read_body)
