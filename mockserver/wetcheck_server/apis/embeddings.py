"""Embeddings. A vector is the sum of one fixed vector for each word, so texts that share words lie close."""

import base64
import hashlib
import math
import re
import struct
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.json import decode

from wetcheck_server import tokens
from wetcheck_server.apis import decoding
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError, invalid
from wetcheck_server.turn import Reply, Turn

DIMENSIONS = 1536
LARGE_DIMENSIONS = 3072
MAX_INPUTS = 2048
MAX_TOKENS = 1_000_000
_WORD = re.compile(r"\w+")
_Token = Annotated[int, Meta(ge=0, le=2**31)]


class _Request(Struct):
    model: str
    input: str | list[str | _Token | list[_Token]]


def read(turn: Turn) -> list[str | list[int]]:
    """Each input, as text or as token numbers."""
    try:
        request = decoding.decode_request(turn, _Request, "embeddings", {})
    except ApiError as error:
        # OpenAI gives neither a parameter nor a code on this endpoint.
        raise invalid(error.message, None, None) from None
    turn.model = request.model
    sent: Any = request.input
    inputs = [sent] if isinstance(sent, str) or (sent and all(type(item) is int for item in sent)) else sent
    if (
        not 0 < len(inputs) <= MAX_INPUTS
        or len({type(item) for item in inputs}) > 1
        or (sent != "" and not all(inputs))
    ):
        raise invalid(f"'input' is a text, or 1 to {MAX_INPUTS} texts or token lists, none of them empty.", None, None)
    return inputs


def write(turn: Turn, inputs: list[str | list[int]]) -> Encoded:
    size = turn.options.get("dimensions", LARGE_DIMENSIONS if turn.model.endswith("embedding-3-large") else DIMENSIONS)
    data, used = [], count(inputs)
    for index, item in enumerate(inputs):
        packed = struct.pack(f"<{size}f", *vector(str(item), size))
        as_base64 = turn.options.get("encoding_format") == "base64"
        embedding = base64.b64encode(packed).decode() if as_base64 else struct.unpack(f"<{size}f", packed)
        data.append({"object": "embedding", "index": index, "embedding": embedding})
    usage = {"prompt_tokens": used, "total_tokens": used}
    return as_json({"object": "list", "data": data, "model": turn.model, "usage": usage})


def asked(body: bytes) -> tuple[str, list[str]]:
    """The model and the inputs of a valid request, OpenAI's or Ollama's. A list of tokens is given as its text."""
    request = decode(body)
    sent = request.get("input", request.get("prompt")) or ""
    inputs = sent if isinstance(sent, list) and type(sent[0]) is not int else [sent]
    return request.get("model") or "", list(map(str, inputs))


def with_reply(own: Encoded, turn: Turn, reply: Reply) -> Encoded:
    """The persona's response, with a script's vectors and usage. Other inputs get a vector of the same size."""
    body, given = decode(own.frames[0]), reply.embedding
    if reply.usage and "usage" in body:
        body["usage"] = {"prompt_tokens": reply.usage.input, "total_tokens": reply.usage.input}
    elif reply.usage:
        body["prompt_eval_count"] = reply.usage.input
    if not given:
        return as_json(body)
    if isinstance(given, Mapping):
        size = len(next(iter(given.values())))
        vectors = [given.get(message.text) or vector(message.text, size) for message in turn.messages]
    else:
        vectors = [given] * len(turn.messages)
    for entry, values in zip(body.get("data", ()), vectors, strict=False):
        packed = base64.b64encode(struct.pack(f"<{len(values)}f", *values)).decode()
        entry["embedding"] = packed if isinstance(entry["embedding"], str) else values
    ollamas = {"embeddings": vectors, "embedding": vectors[0]}
    return as_json(body | {name: value for name, value in ollamas.items() if name in body})


def count(inputs: Sequence[str | list[int]]) -> int:
    """The number of tokens in the inputs. Raises ApiError for too many."""
    used = sum(tokens.count(len(item.encode())) if isinstance(item, str) else len(item) for item in inputs)
    if used > MAX_TOKENS:
        raise invalid(f"The inputs have {used} tokens, and the limit is {MAX_TOKENS}.", None, None)
    return used


def vector(text: str, size: int) -> list[float]:
    """A unit vector. A hash of the whole text adds a little to every dimension, so that no two texts are equal."""
    values = [(byte - 127.5) / 128 / size for byte in hashlib.shake_128(text.encode()).digest(size)]
    for word, times in Counter(_WORD.findall(text.lower())).items():
        for place in struct.unpack("<8i", hashlib.blake2s(word.encode()).digest()):
            values[place % size] += math.copysign(times, place)
    length = math.hypot(*values)
    return [value / length for value in values]
