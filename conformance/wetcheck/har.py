"""HTTP Archive files, as browsers and mitmproxy write them."""

import json
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import msgspec
from msgspec import Struct, field

from wetcheck.exchange import Ending, Exchange, Request, Response
from wetcheck_io.errors import InputError
from wetcheck_io.files import replace_file

MAX_BYTES = 512 * 2**20
# Firefox keeps only about this much of a body, and only the stated size shows that it cut the rest.
_CLIPPED_FROM = 1_000_000
MAX_UNPACKED_BYTES = 64 * 2**20


class _Header(Struct):
    name: str
    value: str


class _Content(Struct, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None
    size: float | None = None


class _Request(Struct, rename="camel"):
    method: str
    url: str
    headers: list[_Header] = []
    post_data: _Content | None = None


class _Response(Struct):
    status: int = 0
    headers: list[_Header] = []
    content: _Content | None = None
    error: Any = field(default=None, name="_error")
    ending: Ending = field(default="complete", name="_ending")


class _Entry(Struct, rename="camel"):
    request: _Request
    response: _Response | None = None
    started_date_time: str = ""
    time: float | None = None


class _Log(Struct):
    entries: list[_Entry]


class _File(Struct):
    log: _Log


class Entry(NamedTuple):
    exchange: Exchange
    missing: str  # what the capture lacks, or empty; the server is not blamed for it


def read(path: Path) -> list[Exchange]:
    """The exchanges whose responses were captured whole."""
    return [entry.exchange for entry in entries(path) if not entry.missing]


def entries(path: Path) -> list[Entry]:
    try:
        # Not msgspec's decoder, which refuses the lone surrogates that a browser writes for binary bodies.
        found = msgspec.convert(json.loads(path.read_bytes()), _File) if path.stat().st_size <= MAX_BYTES else None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path}: not a HAR file: {error}") from None
    if found is None:
        raise InputError(f"{path}: larger than {MAX_BYTES // 2**20} MiB; export only the API's requests")
    return [_entry(entry) for entry in found.log.entries]


def _entry(entry: _Entry) -> Entry:
    sent, came = entry.request, entry.response or _Response()
    content, headers = came.content or _Content(), _headers(came.headers)
    if content.mime_type and "/" in content.mime_type:
        headers.setdefault("content-type", _clean(content.mime_type))
    body, sent_headers = _body(content), _headers(sent.headers)
    missing = _missing(came, headers, body, content.size or 0)
    if body and (body := _unpacked(body, headers)) is None:
        encoding = headers["content-encoding"][:20]
        missing = missing or f"the capture holds the response's body still packed ({encoding}), and it cannot be read"
    sent_body = _unpacked(_body(sent.post_data) or b"", sent_headers) or b""
    request = Request(_clean(sent.method), _clean(sent.url), sent_headers, sent_body)
    response = Response(came.status, headers, body or b"", came.ending)
    exchange = Exchange(request, response, _unix_time(entry.started_date_time), max(entry.time or 0, 0) / 1000)
    return Entry(exchange, missing)


def _missing(response: _Response, headers: dict[str, str], body: bytes | None, size: float) -> str:
    if response.status < 200:
        return "the capture holds no response"
    if response.error:
        return f"the capture ended early ({_clean(str(response.error))[:200]})"
    # A proxy that passes a stream on as it comes keeps none of it, and states a size of 0.
    is_streamed = re.search("event-stream|ndjson", headers.get("content-type", "")) or "transfer-encoding" in headers
    had_body = size > 0 or headers.get("content-length", "1" if is_streamed else "0") != "0"
    if body is None or (had_body and not body and response.ending == "complete"):
        return "the capture does not hold the response's body"
    return "the capture holds only the start of the response's body" if size > len(body) >= _CLIPPED_FROM else ""


def _body(content: _Content | None) -> bytes | None:
    if content is None or content.text is None:
        return None
    try:
        return b64decode(content.text) if content.encoding == "base64" else content.text.encode(errors="replace")
    except ValueError:
        return None


def _unpacked(body: bytes, headers: dict[str, str]) -> bytes | None:
    """Most tools unpack a body and keep its `content-encoding`, so only the bytes tell. None if it cannot be read."""
    if headers.get("content-encoding", "identity") == "identity" or _is_text(body):
        return body
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # gzip or deflate
    try:
        unpacked = unpacker.decompress(body, MAX_UNPACKED_BYTES)
    except zlib.error:
        return None
    return unpacked if unpacker.eof else None


def _is_text(body: bytes) -> bool:
    return not re.search("[\x00-\x08\x1f\ufffd]", body[:256].decode(errors="replace")[:60])


def _headers(listed: list[_Header]) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for header in listed:
        if not header.name.startswith(":"):
            found.setdefault(_clean(header.name.lower()), []).append(_clean(header.value))
    return {name: ", ".join(values) for name, values in found.items()}


def _clean(text: str) -> str:
    return text.encode(errors="replace").decode()


def _unix_time(text: str) -> float:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0


def write(exchanges: Iterable[Exchange], path: Path) -> None:
    """The keys must have been removed from `exchanges` already."""
    creator = {"name": "wetcheck", "version": version("wetcheck")}
    log = {"version": "1.2", "creator": creator, "entries": [_written(exchange) for exchange in exchanges]}
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, json.dumps({"log": log}) + "\n")


def _written(exchange: Exchange) -> dict[str, Any]:
    request, response, milliseconds = exchange.request, exchange.response, round(exchange.seconds * 1000, 3)
    query = _pairs(parse_qsl(request.url.partition("?")[2], keep_blank_values=True))
    return {
        "startedDateTime": datetime.fromtimestamp(exchange.started, UTC).isoformat(timespec="milliseconds"),
        "time": milliseconds,
        "request": {"method": request.method, "url": request.url, "queryString": query, **_message(request)}
        | ({"postData": _content(request)} if request.body else {}),
        "response": {
            "status": response.status,
            "statusText": "",
            "redirectURL": response.headers.get("location", ""),
            "content": {"size": len(response.body), **_content(response)},
            **_message(response),
        }
        | ({} if response.ending == "complete" else {"_ending": response.ending}),
        "cache": {},
        "timings": {"send": 0, "wait": milliseconds, "receive": 0},
    }


def _pairs(pairs: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]


def _message(message: Request | Response) -> dict[str, Any]:
    headers = _pairs(message.headers.items())
    return {"httpVersion": "HTTP/1.1", "cookies": [], "headers": headers, "headersSize": -1, "bodySize": -1}


def _content(message: Request | Response) -> dict[str, str]:
    label = {"mimeType": message.headers.get("content-type", "")}
    try:
        return {**label, "text": message.body.decode()}
    except UnicodeDecodeError:
        return {**label, "text": b64encode(message.body).decode(), "encoding": "base64"}
