"""The proxy passes bytes on as they come, and its copies say what happened."""

import asyncio
import contextlib
import gzip
import ssl
from types import SimpleNamespace

import pytest
import trustme

from wetcheck.proxy import copies, forwarding, upstream
from wetcheck.proxy.forwarding import Proxy
from wetcheck.proxy.judging import judged
from wetcheck.proxy.upstream import Upstream

BODY = b'{"model": "m", "stream": true, "messages": [{"role": "user", "content": "Hi"}]}'
POST = b"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nX-oDD:  1\r\nContent-Length: %d\r\n\r\n%b" % (
    len(BODY),
    BODY,
)
STREAM = b"HTTP/1.1 200 Fine\r\ncontent-TYPE: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"
EVENT = (
    b'data: {"id":"c","object":"chat.completion.chunk","created":%b,"model":"m",'
    b'"choices":[{"index":0,"delta":{"role":"assistant"},"finish_reason":null}]}\n\n'
)


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


class End(SimpleNamespace):
    async def expect(self, data):
        assert await asyncio.wait_for(self.reader.readexactly(len(data)), 30) == data

    async def rest(self):
        return await asyncio.wait_for(self.reader.read(), 30)


@contextlib.asynccontextmanager
async def wired(path=""):
    """A caller and a server, both played by the test, with the proxy between them."""
    accepted, taken, writers = asyncio.Queue(), asyncio.Queue(), []

    def accept(reader, writer):
        writers.append(writer)
        accepted.put_nowait(End(reader=reader, write=writer.write, close=writer.close))

    server = await asyncio.start_server(accept, "127.0.0.1", 0)
    host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    async with Proxy(Upstream(f"http://{host}{path}"), taken.put_nowait).listening() as url:
        reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
        caller = End(reader=reader, write=writer.write, close=writer.close)
        yield SimpleNamespace(caller=caller, accepted=accepted, copies=taken, host=host.encode(), stop=server.close)
    for each in (server, writer, *writers):
        each.close()


async def asked(wires, request=POST):
    wires.caller.write(request)
    server = await wires.accepted.get()
    await server.expect(request.replace(b"localhost", wires.host))
    return server


async def test_each_byte_arrives_unchanged_before_the_next_is_sent():
    response = STREAM + chunk(b"data: 1\n\n") + b"0\r\nX-Trailer: yes\r\n\r\n"
    async with wired() as wires:
        server = await asked(wires)
        for at in range(len(response)):
            server.write(response[at : at + 1])
            await wires.caller.expect(response[at : at + 1])
        exchange = (await wires.copies.get()).exchange
    assert (exchange.request.body, exchange.response.body) == (BODY, b"data: 1\n\n")


async def test_empty_lines_before_a_request_are_passed_over():
    async with wired() as wires:
        wires.caller.write(b"\r\n\r\n")
        (await asked(wires)).write(OK)
        await wires.caller.expect(OK)


@pytest.mark.parametrize(
    ("first", "response"),
    [
        (b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n", OK[:-2]),
        (POST, b"HTTP/1.1 100 Continue\r\n\r\n" + OK),
        (POST, b"HTTP/1.1 204 No Content\r\n\r\n"),
        (b"POST /x HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk(BODY) + chunk(b""), OK),
    ],
)
async def test_a_connection_stays_in_step_after_an_unusual_exchange(first, response):
    async with wired() as wires:
        server = await asked(wires, first)
        server.write(response)
        await wires.caller.expect(response)
        wires.caller.write(POST)
        await server.expect(POST.replace(b"localhost", wires.host))
        server.write(OK)
        await wires.copies.get()
        second = (await wires.copies.get()).exchange
    assert (second.request.body, second.response.body) == (BODY, b"{}")


@pytest.mark.parametrize(
    ("response", "ending"),
    [(STREAM + chunk(b"data"), "cut"), (OK[:-1], "cut"), (b"", "cut"), (b"HTTP/1.1 200 OK\r\n\r\n{}", "complete")],
)
async def test_a_server_that_hangs_up_does_so_on_the_caller_too(response, ending):
    async with wired() as wires:
        server = await asked(wires)
        server.write(response)
        server.close()
        assert await wires.caller.rest() == response
        assert (await wires.copies.get()).exchange.response.ending == ending


@pytest.mark.parametrize(("created", "broken"), [(b"1798899999", []), (b'"today"', ["chat.shape"])])
async def test_a_caller_who_leaves_is_passed_on_and_only_what_came_is_judged(created, broken):
    async with wired() as wires:
        server = await asked(wires)
        server.write(part := STREAM + chunk(EVENT % created + b"data: {"))
        await wires.caller.expect(part)
        wires.caller.close()
        assert await server.rest() == b""
        copy = await wires.copies.get()
    copy.exchange.started = 0
    assert [breach.requirement for breach in judged(copy, {}).breaches] == broken
    assert bool(copy.missing) != bool(broken)


async def test_a_websocket_passes_and_an_offer_of_http2_does_not():
    opening = b"GET /v1/responses HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
    async with wired() as wires:
        server = await asked(wires, opening)
        server.write(accepted := b"HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n\x81\x01a")
        await wires.caller.expect(accepted)
        wires.caller.write(b"\x81\x01b")
        await server.expect(b"\x81\x01b")
        assert "WebSocket" in (await wires.copies.get()).missing
    async with wired() as wires:
        wires.caller.write(POST.replace(b"X-oDD", b"Upgrade: h2c\r\nX-oDD"))
        await (await wires.accepted.get()).expect(POST.replace(b"localhost", wires.host))


@pytest.mark.parametrize(
    ("headers", "passes"),
    [
        (b"Host: localhost\r\nOrigin: https://other.invalid", False),
        (b"Host: localhost\r\nOrigin: http://localhost.other.invalid", False),
        (b"Host: localhost\r\nOrigin: null", False),
        (b"Host: localhost\r\nSec-Fetch-Site: cross-site", False),
        (b"Host: other.invalid:8081", False),
        (b"Host: localhost\r\nHost: other.invalid", False),
        (b"Host: 127.0.0.1:8081\r\nOrigin: http://localhost:3000\r\nSec-Fetch-Site: cross-site", True),
        (b"Host: localhost\r\nSec-Fetch-Mode: cors", True),
    ],
)
async def test_a_page_on_another_site_is_refused(headers, passes):
    async with wired() as wires:
        wires.caller.write(POST.replace(b"Host: localhost", headers))
        if passes:
            await (await wires.accepted.get()).expect(b"POST /v1/chat")
        else:
            assert (await wires.caller.rest()).startswith(b"HTTP/1.1 403")
            assert wires.accepted.empty()


@pytest.mark.parametrize(
    "sent",
    [b"GET http://other.invalid/ HTTP/1.1\r\n\r\n", b"CONNECT other.invalid:443 HTTP/1.1\r\n\r\n", b"nonsense\r\n\r\n"],
)
async def test_it_is_no_proxy_for_other_hosts(sent):
    async with wired() as wires:
        wires.caller.write(sent)
        assert (await wires.caller.rest()).startswith(b"HTTP/1.1 40")
        assert wires.accepted.empty()


async def test_a_server_that_is_down_gives_502_and_is_not_judged():
    async with wired() as wires:
        wires.stop()
        wires.caller.write(POST)
        assert (await wires.caller.rest()).startswith(b"HTTP/1.1 502")
        assert "refused" in (await wires.copies.get()).missing


@pytest.mark.parametrize(
    ("prefix", "asked_for", "path"),
    [("", "/v1/models", "/v1/models"), ("/a/v1", "/v1/models", "/a/v1/models"), ("/a/v1", "/models", "/a/v1/models")],
)
def test_the_upstream_may_be_a_root_or_a_v1_url(prefix, asked_for, path):
    assert Upstream(f"http://127.0.0.1:1{prefix}").path(asked_for) == path


@pytest.mark.parametrize(("size", "missing"), [(10, False), (1001, True)])
async def test_a_compressed_body_passes_as_it_is_and_is_read_up_to_the_limit(size, missing, monkeypatch):
    monkeypatch.setattr(copies, "MAX_BODY_BYTES", 1000)
    packed = gzip.compress(b"x" * size)
    async with wired() as wires:
        response = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(packed), packed)
        (await asked(wires)).write(response)
        await wires.caller.expect(response)
        copy = await wires.copies.get()
    copy.decompress()
    assert (bool(copy.missing), copy.exchange.response.body[:10]) == (missing, b"x" * 10)


def test_it_listens_on_loopback():
    with forwarding.bind(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("through_http_proxy", [False, True])
@pytest.mark.parametrize("is_trusted", [True, False])
async def test_an_https_server_is_reached_only_with_a_valid_certificate(through_http_proxy, is_trusted, monkeypatch):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    (authority if is_trusted else trustme.CA()).configure_trust(trusting)

    async def greet(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            if through_http_proxy:
                assert (await reader.readuntil(b"\r\n\r\n")).startswith(b"CONNECT 127.0.0.1:")
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                await writer.start_tls(serving)
            writer.write(b"hello")

    async with await asyncio.start_server(greet, "127.0.0.1", 0, ssl=None if through_http_proxy else serving) as server:
        host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        monkeypatch.setattr(upstream, "_tls", lambda: trusting)
        monkeypatch.setattr(upstream, "proxy_for", lambda url: f"http://{host}" if through_http_proxy else None)
        with contextlib.nullcontext() if is_trusted else pytest.raises(ssl.SSLCertVerificationError):
            reader, writer = await Upstream(f"https://{host}").connect()
            assert await reader.readexactly(5) == b"hello"
            writer.close()
