"""The default transport: HTTP/1.1 as servers speak it, reuse of connections, and TLS."""

import asyncio
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from ai_client import AiConnectionError, AiError, AiHttp, AsyncAiHttp, openai
from tests.libraries.ai_client.canned import CHAT, DONE, END_OF_BODY, OPEN_BODY, chunk, head, piece, sse

WHOLE = head(content_length=2) + b"ok"


def then_hang_up(*parts):
    def script(handler):
        yield from parts
        handler.close_connection = True

    return script


def echo(handler):
    yield head(content_length=len(handler.path)) + handler.path.encode()


@pytest.mark.parametrize(
    "response",
    [
        b"HTTP/1.0 200 OK\r\n\r\nok",
        head(connection="close") + b"ok",
        head(100) + head(103, content_encoding="gzip") + WHOLE,
        OPEN_BODY + b"1;a=b\r\no\r\n" + piece(b"k") + b"0\r\ntrailer: x\r\n\r\n",
        b"HTTP/1.1 200\r\nContent-Length: 2\r\n\r\nok",
    ],
    ids=["1.0", "until the end", "informational", "extensions and trailers", "no reason"],
)
def test_each_way_to_frame_a_body_is_read(server, connect, response):
    server.script = then_hang_up(*[bytes([byte]) for byte in response])
    answer = connect(openai).send("GET", "/")
    assert (answer.status, answer.body) == (200, b"ok")


def test_a_response_cut_at_any_byte_raises(server, connect):
    client = connect(openai)
    for response in WHOLE, OPEN_BODY + piece(b"ok") + END_OF_BODY:
        for length in range(len(response)):
            server.script = then_hang_up(response[:length])
            with pytest.raises(AiConnectionError):
                client.send("GET", "/")


@pytest.mark.parametrize(("method", "response"), [("GET", head(204)), ("HEAD", head(content_length=9))])
def test_a_response_without_a_body_is_not_waited_for(server, connect, method, response):
    server.repeat(response)
    assert connect(openai).send(method, "/").body == b""


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nx: ", OPEN_BODY + b"0\r\nx: ", OPEN_BODY + b"1;"])
def test_endless_headers_trailers_and_extensions_are_refused(server, connect, start):
    server.repeat(start, b"y" * 50_000, pause=0)
    with pytest.raises(AiConnectionError, match="bytes of headers"):
        connect(openai).send("GET", "/")


def test_a_switch_of_protocol_is_refused(server, connect):
    server.repeat(head(101, connection="upgrade", upgrade="x"))
    with pytest.raises(AiConnectionError, match="not valid HTTP"):
        connect(openai).send("GET", "/")


@pytest.mark.parametrize("afterwards", ["hangs up", "answers again", "answers again at once"])
def test_a_spoilt_connection_is_not_used_again(server, connect, afterwards):
    answered, spoilt = threading.Event(), threading.Event()

    def script(handler):
        yield WHOLE * (2 if afterwards == "answers again at once" else 1)
        answered.wait(60)
        if afterwards == "hangs up":
            handler.connection.shutdown(socket.SHUT_RDWR)
        elif afterwards == "answers again":
            yield WHOLE
        spoilt.set()

    server.script = script
    client = connect(openai)
    assert client.send("GET", "/").body == b"ok"
    answered.set()
    assert spoilt.wait(60)
    server.script = echo
    assert client.send("GET", "/next").body == b"/v1/next"


def test_a_refusal_that_comes_before_the_whole_request_is_read(connect):
    def refuse():
        connection, _ = listener.accept()
        with connection:
            connection.recv(100)
            connection.sendall(head(413, content_length=0, connection="close"))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse).start()
        client = connect(openai, f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert client.send("POST", "/", bytes(30_000_000)).status == 413


def test_a_path_or_a_method_cannot_add_a_line(server):
    server.script = echo
    with AiHttp(server.url) as http:
        assert http.send("get", "/a b/é\r\n").body == b"/a%20b/%C3%A9%0D%0A"
        with pytest.raises(ValueError, match="method"):
            http.send("GET / HTTP/1.1\r\nx:", "/")


def test_threads_share_a_client_and_get_their_own_replies(server):
    server.script = echo
    paths = [f"/{n}" for n in range(200)]
    with AiHttp(server.url) as http, ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda path: http.send("GET", path).text, paths)) == paths
    assert len({request.peer for request in server.requests}) <= 4


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_tasks_share_a_client_which_outlives_their_loop(server):
    server.script = echo
    paths = [f"/{n}" for n in range(30)]
    http = AsyncAiHttp(server.url)

    async def fetch():
        return [response.text for response in await asyncio.gather(*(http.send("GET", path) for path in paths))]

    assert asyncio.run(fetch()) == asyncio.run(fetch()) == paths
    asyncio.run(http.close())


def test_tls_checks_the_certificate_and_the_name(server, connect, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    accept = server.get_request
    server.get_request = lambda: (context.wrap_socket((pair := accept())[0], server_side=True), pair[1])
    text = "é" * 1_000_000
    body = sse(chunk(content=text)) + DONE
    server.script = lambda _: [OPEN_BODY + piece(body) + END_OF_BODY]
    url = f"https://localhost:{server.server_port}"
    with pytest.raises(AiError, match="CERTIFICATE_VERIFY_FAILED"):
        connect(openai, url).chat(CHAT)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(AiError, match="mismatch"):
        connect(openai, url.replace("localhost", "127.0.0.1")).chat(CHAT)
    client = connect(openai, url)
    for _ in range(2):
        assert openai.add_up(client.chat_stream(CHAT)).choices[0].message.content == text
    assert len(server.requests) == 2
