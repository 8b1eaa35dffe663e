"""Reads a request's body within a limit, however it is framed or compressed."""

import asyncio
import zlib
from typing import TypeVar

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError

from wetcheck_server.errors import ApiError, clip

T = TypeVar("T")

SENDING_SECONDS = 60
_FORM_BYTES = 64 * 1024
_ANY_ZLIB_HEADER = 32 + zlib.MAX_WBITS


async def read_body(request: web.BaseRequest, limit: int) -> bytes:
    content = request.content
    try:
        body = content.read_nowait() if content.is_eof() else await _receive(request, limit)
    except (web.RequestPayloadError, HttpProcessingError):
        raise ApiError(400, "The request body is not framed correctly.", "invalid_body") from None
    check_size(len(body), limit)
    encoding = request.headers.get("Content-Encoding")
    return body if encoding is None else _inflate(body, encoding.strip().lower(), limit)


async def read_form(request: web.BaseRequest, form: type[T]) -> T:
    """A small JSON body, for the control API or the console."""
    try:
        return msgspec.json.decode(await read_body(request, _FORM_BYTES), type=form)
    except (ValueError, RecursionError) as error:
        raise ApiError(400, f"The body is not valid: {error}") from None


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ApiError(413, f"The request is larger than {limit} bytes.", "request_too_large")


async def _receive(request: web.BaseRequest, limit: int) -> bytes:
    check_size(request.content_length or 0, limit)
    if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
        request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    chunks, size = [], 0
    try:
        async with asyncio.timeout(SENDING_SECONDS):
            while chunk := await request.content.readany():
                chunks.append(chunk)
                size += len(chunk)
                check_size(size, limit)
    except TimeoutError:
        raise ApiError(408, f"The request body took more than {SENDING_SECONDS} s.", "request_timeout") from None
    return b"".join(chunks)


def _inflate(body: bytes, encoding: str, limit: int) -> bytes:
    if encoding in ("identity", ""):
        return body
    if encoding not in ("gzip", "deflate"):
        raise ApiError(415, f"The content encoding '{clip(encoding)}' is not supported.", "unsupported_encoding")
    inflater = zlib.decompressobj(_ANY_ZLIB_HEADER)
    chunks, size = [], 0
    try:
        while not inflater.eof and (chunk := inflater.decompress(body, 64 * 1024)):
            body = inflater.unconsumed_tail
            chunks.append(chunk)
            size += len(chunk)
            check_size(size, limit)
    except zlib.error:
        pass  # reported below, like a stream that ends early
    if not inflater.eof or inflater.unused_data:
        raise ApiError(400, f"The request body is not valid {encoding} data.", "invalid_body")
    return b"".join(chunks)
