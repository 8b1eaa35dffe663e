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


class Response(Struct):
    """Header names are in lower case, and repeated ones are joined with commas. The body is decompressed."""

    status: int
    headers: dict[str, str]
    body: bytes
    ending: Ending = "complete"


class Exchange(Struct):
    request: Request
    response: Response
    started: float = 0.0  # Unix time
    seconds: float = 0.0
