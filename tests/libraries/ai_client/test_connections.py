"""The default transport: HTTP/1.1 as servers speak it, reuse of connections, and TLS."""

import asyncio
import multiprocessing
import os
import resource
import select
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from ai_client import AiConnectionError, AiError, AiHttp, AiTimeoutError, AsyncAiHttp, openai
from ai_client.core import transport
from tests.libraries.ai_client.canned import (
    CHAT,
    DONE,
    END_OF_BODY,
    OPEN_BODY,
    Handler,
    Server,
    chunk,
    head,
    piece,
    sse,
)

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


@pytest.mark.parametrize("again", [b"y" * 50_000, b"y\r\nx: " * 5_000], ids=["one long", "many"])
@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nx: ", OPEN_BODY + b"0\r\nx: ", OPEN_BODY + b"1;"])
def test_endless_headers_trailers_and_extensions_end_the_call(server, connect, start, again):
    server.repeat(start, again, pause=0)
    in_headers = not start.startswith(OPEN_BODY)
    with pytest.raises(AiConnectionError) as raised:
        connect(openai, timeout=60 if in_headers else 0.1).send("GET", "/")
    assert not (in_headers and isinstance(raised.value, AiTimeoutError))


def test_a_switch_of_protocol_is_no_reply(server, connect):
    server.repeat(head(101, connection="upgrade", upgrade="x"))
    with pytest.raises(AiConnectionError):
        connect(openai, timeout=0.1).send("GET", "/")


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
            answered.wait(60)

    answered = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse).start()
        client = connect(openai, f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert client.send("POST", "/", bytes(30_000_000)).status == 413
        answered.set()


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


def test_tasks_share_a_client_which_outlives_their_loop(server):
    server.script = echo
    paths = [f"/{n}" for n in range(30)]
    http = AsyncAiHttp(server.url)

    async def fetch():
        return [response.text for response in await asyncio.gather(*(http.send("GET", path) for path in paths))]

    assert asyncio.run(fetch()) == asyncio.run(fetch()) == paths
    asyncio.run(http.close())


def serve_tls(server, name):
    """Returns the authority that signed the server's certificate."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    accept = server.get_request
    server.get_request = lambda: (context.wrap_socket((pair := accept())[0], server_side=True), pair[1])
    return authority


def test_tls_checks_the_certificate_and_the_name(server, connect, monkeypatch, tmp_path):
    authority = serve_tls(server, "localhost")
    text = "é" * 1_000_000
    body = sse(chunk("stop", content=text)) + DONE
    server.script = lambda _: [OPEN_BODY + piece(body) + END_OF_BODY]
    url = f"https://localhost:{server.server_port}"
    with pytest.raises(AiError, match="certificate"):
        connect(openai, url).chat(CHAT)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(AiError, match="subject name"):
        connect(openai, url.replace("localhost", "127.0.0.1")).chat(CHAT)
    client = connect(openai, url)
    for _ in range(2):
        assert openai.add_up(client.chat_stream(CHAT)).choices[0].message.content == text
    assert len(server.requests) == 2


@pytest.mark.parametrize("content", [None, b"not a certificate"], ids=["missing", "not PEM"])
def test_a_bad_certificate_file_is_named(server, connect, monkeypatch, tmp_path, content):
    if content:
        (tmp_path / "ca.pem").write_bytes(content)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    serve_tls(server, "localhost")
    with pytest.raises(AiConnectionError, match=r"SSL_CERT_FILE names .*ca\.pem"):
        connect(openai, f"https://localhost:{server.server_port}").chat(CHAT)


INHERITED = {}


def ask_inherited_client(path):
    return INHERITED["client"].send("GET", path).text


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_only_its_own_replies(server, monkeypatch):
    server.script = echo
    paths = [f"/{n}" for n in range(30)]
    with AiHttp(server.url, timeout=30) as http:
        monkeypatch.setitem(INHERITED, "client", http)
        http.send("GET", "/before")
        with multiprocessing.get_context("fork").Pool(3) as workers:
            assert workers.map(ask_inherited_client, paths, chunksize=1) == paths
        assert http.send("GET", "/after").text == "/after"
    before, *forked, _ = server.requests
    assert before.peer not in {request.peer for request in forked}


def test_a_server_that_closes_right_after_replying_does_not_break_the_next_call(server, connect, monkeypatch):
    monkeypatch.setattr(transport, "CLOSING_SECONDS", 0.3)  # Leaves room for a loaded machine.

    def script(handler):
        yield WHOLE
        server.stopped.wait(0.005)
        handler.close_connection = True

    server.script = script
    client = connect(openai)
    assert [client.send("POST", "/", {}).body for _ in range(3)] == [b"ok"] * 3
    assert len(server.requests) == 3


def test_a_request_is_not_sent_again_when_a_reused_connection_dies(server, connect):
    server.script = echo
    client = connect(openai)
    client.send("POST", "/", {})
    server.script = then_hang_up()
    with pytest.raises(AiConnectionError, match="hung up"):
        client.send("POST", "/", {})
    assert len(server.requests) == 2


def test_one_connection_serves_each_method_and_adds_no_header(server, connect):
    server.script = lambda handler: [head(content_length=2) + (b"" if handler.command == "HEAD" else b"ok")]
    client = connect(openai, api_key=None, extra_headers={"x-empty": ""})
    calls = [("POST", {"a": 1}), ("HEAD", None), ("GET", None), ("DELETE", {"b": 2}), ("POST", None)]
    assert [client.send(method, "/", body).text for method, body in calls] == ["ok", "", "ok", "ok", "ok"]
    assert [(seen.method, seen.json) for seen in server.requests] == calls
    assert set(server.requests[2].headers.keys()) == {"Host", "user-agent", "accept-encoding", "x-empty"}
    assert len({seen.peer for seen in server.requests}) == 1


@pytest.fixture
def no_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.usefixtures("no_proxy_variables")
@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY"])
def test_a_proxy_has_the_same_timeout_and_reuses_its_connection(server, connect, monkeypatch, variable):
    monkeypatch.setenv(variable, server.url.removeprefix("http://"))
    server.script = echo
    client = connect(openai, "http://provider.invalid")
    assert [client.send("GET", "/a").text for _ in range(2)] == ["http://provider.invalid/v1/a"] * 2
    assert len({seen.peer for seen in server.requests}) == 1
    server.repeat(b"HTTP/1.1 200 OK\r\nx: ", b"y")
    with pytest.raises(AiTimeoutError):
        connect(openai, "http://provider.invalid", timeout=0.1).chat(CHAT)


@pytest.mark.usefixtures("no_proxy_variables")
def test_no_proxy_and_this_machine_are_reached_directly(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "proxy.invalid:1")
    monkeypatch.setenv("NO_PROXY", ".inside.invalid, port.invalid:8000")
    direct = ["https://a.inside.invalid", "http://port.invalid:8000", "http://127.0.0.2:1", "http://[::1]:1"]
    assert [transport.environment_proxy(url) for url in direct] == [None] * 4
    assert transport.environment_proxy("https://port.invalid") == "http://proxy.invalid:1"


@pytest.mark.usefixtures("no_proxy_variables")
def test_https_goes_through_a_tunnel(server, connect, monkeypatch, tmp_path):
    def tunnel(handler):
        handler.wfile.write(head(x_from="proxy"))
        handler.close_connection = True
        with socket.create_connection(server.server_address) as upstream:
            other = {upstream: handler.connection, handler.connection: upstream}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)

    serve_tls(server, "provider.invalid").cert_pem.write_to_path(tmp_path / "ca.pem")
    server.reply(b"no", 404)
    monkeypatch.setattr(Handler, "do_CONNECT", tunnel, raising=False)
    proxy = Server()
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    answer = connect(openai, "https://provider.invalid").send("GET", "/")
    proxy.stop()
    assert (answer.status, answer.body, "x-from" in answer.headers) == (404, b"no", False)


def test_running_out_of_descriptors_raises_our_error(server):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with AiHttp(server.url) as http:
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        try:
            with pytest.raises(AiConnectionError, match="too many open files"):
                http.send("GET", "/")
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
