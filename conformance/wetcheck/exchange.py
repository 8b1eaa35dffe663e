"""One HTTP request and its response, as they were sent."""

from typing import Literal

from msgspec import Struct

Api = Literal["chat", "responses", "messages", "count_tokens", "models", "embeddings", "ollama"]

# `cut`: the connection broke in mid-body. `timeout` and `oversize`: we stopped reading.
Ending = Literal["complete", "cut", "timeout", "oversize"]


class Request(Struct):
    """Header names are in lower case. The body is as it was before any content encoding."""

    method: str
    url: str
    headers: dict[str, str]
    body: bytes


class Piece(Struct, frozen=True, array_like=True, gc=False):
    """One read of a response's body."""

    seconds: float  # since the request was sent
    end: int  # the length of the body with this piece


class Response(Struct):
    """Header names are in lower case, and repeated ones are joined with commas. The body is decompressed."""

    status: int
    headers: dict[str, str]
    body: bytes
    ending: Ending = "complete"
    head_seconds: float = 0.0  # from the request until the status and the headers came
    pieces: list[Piece] = []  # empty if the times are not known, as for captured traffic


class Exchange(Struct):
    request: Request
    response: Response
    started: float = 0.0  # Unix time
    seconds: float = 0.0
