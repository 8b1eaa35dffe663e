"""Against a server that drips, never ends, resets, redirects or echoes the key, a call ends and leaks nothing."""

import asyncio
import gzip
import socket
import struct
import traceback
import tracemalloc

import httpx2
import pytest

from ai_client import (
    AiConnectionError,
    AiError,
    AiTimeoutError,
    DecodeError,
    IncompleteStreamError,
    ResponseTooLargeError,
    anthropic,
    openai,
)
from ai_client.core import call
from tests.libraries.ai_client.canned import (
    CHAT,
    COMPLETION,
    DONE,
    KEY,
    OPEN_BODY,
    Server,
    as_bytes,
    chunk,
    head,
    piece,
    sse,
)

CHUNK = sse(chunk("stop", content="a"))
both_methods = pytest.mark.parametrize("method", ["chat", "chat_stream"])


def failure(kind, client, method):
    with pytest.raises(kind) as raised:
        list(getattr(client, method)(CHAT))
    return raised.value


@both_methods
@pytest.mark.parametrize(
    ("start", "again"),
    [
        (b"", b""),
        (b"HTTP/1.1 200 OK\r\nx: ", b"y"),
        (b"", head(100)),
        (OPEN_BODY + piece(CHUNK), b""),
        (OPEN_BODY, piece(b" ")),
    ],
    ids=["silent", "drips headers", "always continues", "goes silent", "drips the body"],
)
def test_a_slow_server_times_out(server, connect, method, start, again):
    server.repeat(start, again)
    failure(AiTimeoutError, connect(openai, timeout=0.08), method)


def test_a_timeout_keeps_its_cause(server, connect):
    server.repeat(b"")
    assert isinstance(failure(AiTimeoutError, connect(openai, timeout=0.05), "chat").__cause__, httpx2.TimeoutException)


@pytest.mark.parametrize("again", [CHUNK, b": alive\n\n"])
def test_a_stream_that_never_ends_meets_stream_timeout(server, connect, again):
    server.repeat(OPEN_BODY, piece(again))
    assert "stream_timeout" in failure(AiTimeoutError, connect(openai, stream_timeout=0.1), "chat_stream").message


def test_the_time_that_a_caller_spends_on_events_is_not_silence(server, connect, monkeypatch):
    server.stream(CHUNK, CHUNK, DONE)
    chunks = connect(openai).chat_stream(CHAT)
    next(chunks)
    later = call.monotonic() + 1000
    monkeypatch.setattr(call, "monotonic", lambda: later)
    assert len(list(chunks)) == 1


@both_methods
@pytest.mark.parametrize("status", [200, 500])
def test_an_endless_body_meets_the_size_limit(server, connect, method, status):
    server.repeat(head(status, transfer_encoding="chunked"), piece(b"x" * 30_000), pause=0)
    assert failure(ResponseTooLargeError, connect(openai, max_response_size=100_000), method).status == status


def test_a_body_of_exactly_the_limit_passes(server, connect):
    server.reply(gzip.compress(as_bytes(COMPLETION)), content_encoding="gzip")
    size = len(as_bytes(COMPLETION))
    assert connect(openai, max_response_size=size).chat(CHAT).id == "c"
    failure(ResponseTooLargeError, connect(openai, max_response_size=size - 1), "chat")


@both_methods
def test_a_compression_bomb_is_refused_in_little_memory(server, connect, method):
    server.reply(gzip.compress(gzip.compress(bytes(2**22)) * 250), content_encoding="gzip, gzip")
    client = connect(openai, max_response_size=100_000)
    tracemalloc.start()
    try:
        failure(ResponseTooLargeError, client, method)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()


@both_methods
def test_a_corrupt_compressed_body_raises_our_error(server, connect, method):
    server.reply(b"not gzip", content_encoding="gzip")
    assert "decompressed" in failure(DecodeError, connect(openai), method).message


@both_methods
@pytest.mark.parametrize("sent", [b"", OPEN_BODY + piece(CHUNK)], ids=["at once", "midway"])
def test_a_reset_raises_our_error_with_its_cause(server, connect, method, sent):
    def script(handler):
        yield sent
        handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        handler.connection.close()
        handler.close_connection = True
        handler.server.shutdown_request = lambda _: None

    server.script = script
    assert isinstance(failure(AiConnectionError, connect(openai), method).__cause__, httpx2.TransportError)
    assert len(server.requests) == 1


def test_a_refused_connection_names_the_server(connect):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        error = failure(AiConnectionError, connect(openai, f"http://{address}"), "chat")
    assert (address in error.message, error.status) == (True, None)


@both_methods
def test_a_redirect_is_not_followed(server, connect, method):
    other = Server()
    server.reply(b"", 307, location=other.url)
    error = failure(AiError, connect(openai, extra_headers={"api-key": KEY}), method)
    other.stop()
    assert (error.status, other.url in error.message, other.requests) == (307, True, [])


ECHO = as_bytes({"error": {"message": f"bad key {KEY}", "code": KEY, "param": KEY}})
ECHOES = {
    "error": head(401, content_length=len(ECHO), x_request_id=KEY) + ECHO,
    "escaped": head(401, content_length=len(ECHO) + 3) + ECHO.replace(b"/", b"\\/"),
    "in a 200": head(content_length=len(ECHO)) + ECHO,
    "page": head(content_length=len(KEY)) + KEY.encode(),
    "event": OPEN_BODY + piece(b"data: " + ECHO + b"\n\n") + piece(b""),
    "redirect": head(302, content_length=0, location=f"/?k={KEY.replace('/', '%2F')}"),
    "status line": f"{KEY}\r\n\r\n".encode(),
    "header line": f"HTTP/1.1 200 OK\r\n{KEY}\r\n\r\n".encode(),
    "chunk size": OPEN_BODY + f"{KEY}\r\n".encode(),
}


class EitherTransport:
    """httpx2's own, whose errors quote what they could not parse."""

    def __init__(self):
        blocking, waiting = httpx2.HTTPTransport(verify=False), httpx2.AsyncHTTPTransport(verify=False)
        self.handle_request, self.close = blocking.handle_request, blocking.close
        self.handle_async_request, self.aclose = waiting.handle_async_request, waiting.aclose


@both_methods
@pytest.mark.parametrize("echo", ECHOES)
def test_an_echoed_key_is_nowhere_in_the_error(server, connect, method, echo):
    server.script = lambda _: [ECHOES[echo]]
    for settings in {}, {"api_key": None, "extra_headers": {"Api-Key": KEY}}, {"transport": EitherTransport()}:
        error = failure(AiError, connect(openai, **settings), method)
        assert KEY[-16:] not in "".join(traceback.format_exception(error)) + repr(error) + repr(vars(error))


def test_no_credential_is_in_a_repr():
    client = anthropic.Client(
        f"http://me:{KEY}@localhost/?key={KEY}".replace(KEY, KEY[-16:]), KEY, extra_headers={"a": KEY}
    )
    assert repr(client) == "anthropic.Client(base_url='http://localhost/v1')"
    assert KEY[-16:] not in repr(vars(client))


def test_streams_share_one_connection(server, connect, monkeypatch):
    monkeypatch.setattr(call, "DRAIN_SECONDS", 60)
    server.stream(CHUNK, DONE)
    client = connect(openai)
    for _ in range(3):
        assert len(list(client.chat_stream(CHAT))) == 1
    assert len({request.peer for request in server.requests}) == 1


@pytest.mark.parametrize("again", [b"", piece(b": alive\n\n")])
def test_a_stream_ends_at_done_though_the_body_stays_open(server, connect, again):
    server.repeat(OPEN_BODY + piece(CHUNK + DONE), again)
    assert len(list(connect(openai, timeout=None).chat_stream(CHAT))) == 1


def test_closing_a_stream_hangs_up(server, connect):
    server.repeat(OPEN_BODY, piece(CHUNK))
    server.shutdown_request = lambda connection: (connection.close(), server.stopped.set())
    chunks = connect(openai).chat_stream(CHAT)
    assert chunks.can_read()
    chunks.close()
    assert not chunks.can_read()
    assert server.stopped.wait(60)


async def test_a_cancelled_stream_does_not_look_complete(server):
    server.repeat(OPEN_BODY)
    async with openai.AsyncClient(server.url) as client, client.chat_stream(CHAT) as chunks:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(chunks), 0.02)
        with pytest.raises(IncompleteStreamError):
            await anext(chunks)


async def test_a_fast_stream_lets_other_tasks_run(server):
    server.repeat(OPEN_BODY, piece(CHUNK * 500), pause=0)
    async with openai.AsyncClient(server.url) as client, client.chat_stream(CHAT) as chunks:
        other = asyncio.create_task(asyncio.sleep(0))
        for _ in range(20_000):
            await anext(chunks)
        assert other.done()
