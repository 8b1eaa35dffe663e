import re
from contextlib import closing

import aiohttp
import pytest

from tests.mockserver.console.serving import KEY, PASSWORD
from wetcheck_io.errors import InputError
from wetcheck_server import console, store
from wetcheck_server.console import sessions
from wetcheck_server.errors import ApiError
from wetcheck_server.server import Server


def routes(server):
    """Read from the server, so that a new route cannot escape these tests."""
    known = [route for route in server.router.dispatcher.routes() if route.method != "HEAD"]
    mounted = [(route.method, re.sub(r"{.*?}", "1", route.resource.canonical)) for route in known]
    found = [(method, path.removeprefix("/console/api/")) for method, path in mounted if "/console/api/" in path]
    assert ("POST", "requests/1/reply") in found
    return found


async def test_the_session_cookie_is_http_only_same_site_and_new_at_sign_in(visitor):
    [before] = (await visitor.ask("GET", "session")).cookies.values()
    [cookie] = (await visitor.sign_in()).cookies.values()
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Strict", "")
    assert cookie.value != before.value


@pytest.mark.parametrize("host", ["console.example", "127.0.0.1.example:8080", "localhost.example"])
async def test_the_cookie_is_secure_off_loopback(visitor, host):
    response = await visitor.ask("GET", "session", Host=host)
    assert "; Secure" in response.headers["Set-Cookie"]


async def test_every_mutation_needs_the_csrf_token(visitor, served):
    await visitor.ask("GET", "session")
    earlier_token = visitor.csrf_token
    await visitor.sign_in()
    for method, path in routes(served):
        for token in ("", "é", earlier_token) if method != "GET" else ():
            response = await visitor.ask(method, path, {}, X_CSRF_Token=token)
            assert (response.status, response.content_json["error"]["code"]) == (403, "csrf"), path


async def test_nothing_but_the_sign_in_answers_without_a_session_even_to_an_api_key(visitor, served):
    await visitor.ask("GET", "session")
    for method, path in set(routes(served)) - {("GET", "session"), ("POST", "session")}:
        assert (await visitor.ask(method, path, Authorization=f"Bearer {KEY}")).status == 401, path


@pytest.mark.parametrize("origin", [None, "null", "https://other.example", "http://127.0.0.1:1"])
async def test_the_live_connection_refuses_another_origin(visitor, origin):
    await visitor.sign_in()
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await visitor.http.ws_connect(f"{visitor.url}/console/api/live", origin=origin)


async def test_a_mutation_from_another_origin_is_refused_despite_its_token(visitor):
    await visitor.sign_in()
    assert (await visitor.ask("DELETE", "session", Origin="https://other.example")).status == 403


async def test_the_page_has_a_content_security_policy_and_serves_only_its_own_files(visitor):
    policy = (await visitor.http.get(f"{visitor.url}/console")).headers["Content-Security-Policy"]
    assert all(part in policy for part in ("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"))
    assert "unsafe" not in policy
    assert (await visitor.http.get(f"{visitor.url}/console/page/..%2Fapi.py")).status == 404


async def test_sign_in_attempts_are_limited(visitor):
    statuses = [(await visitor.sign_in("wrong")).status for _ in range(5)]
    refused = await visitor.sign_in(PASSWORD)
    assert [*statuses, refused.status] == [401] * 5 + [429]
    assert int(refused.headers["Retry-After"]) <= 60


def test_guesses_are_limited_across_addresses_and_forgotten_after_a_minute():
    now = [0]
    gate = sessions.Sessions(PASSWORD, lambda: now[0])
    for number in range(sessions.GUESSES_BY_ALL):
        with pytest.raises(ApiError, match="Wrong password"):
            gate.sign_in("", "wrong", f"address {number}")
    with pytest.raises(ApiError, match="Too many"):
        gate.sign_in("", PASSWORD, "another address")
    now[0] += 60
    assert gate.sign_in("Ada", PASSWORD, "address 1").name == "Ada"


def test_a_session_lasts_while_it_is_used_and_ends_when_idle():
    now = [0]
    gate = sessions.Sessions(PASSWORD, lambda: now[0])
    session = gate.sign_in("Ada", PASSWORD, "")
    for idle, found in [(sessions.IDLE_SECONDS, session)] * 2 + [(sessions.IDLE_SECONDS + 1, None)]:
        now[0] += idle
        assert gate.find(session.cookie) is found


def test_there_is_no_default_password(tmp_path, monkeypatch):
    monkeypatch.setenv("WETCHECK_CONSOLE_PASSWORD", "")
    with closing(store.attach(Server(), tmp_path)) as state:
        first, second = (re.search(r"Password: (\w{24}) ", console.attach(Server(), state))[1] for _ in range(2))
        assert first != second
        monkeypatch.setenv("WETCHECK_CONSOLE_PASSWORD", "short")
        with pytest.raises(InputError, match="at least 8 characters"):
            console.attach(Server(), state)
        monkeypatch.setenv("WETCHECK_CONSOLE_PASSWORD", PASSWORD)
        assert PASSWORD not in console.attach(Server(), state)


async def test_signing_out_ends_the_session_and_its_presence(visitor, served):
    await visitor.go_online()
    [cookie] = visitor.http.cookie_jar
    assert served.pending.online("moses")
    await visitor.ask("DELETE", "session")
    assert not served.pending.online("moses")
    assert (await visitor.ask("GET", "history", Cookie=f"{cookie.key}={cookie.value}")).status == 401


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "session", b"\xff", 400),
        ("POST", "session", b'{"password": "\\ud800"}', 400),
        ("POST", "session", b'{"x":' + b"[" * 60_000, 400),
        ("POST", "session", b" " * 70_000, 413),
        ("PUT", "seats/none", {"online": True}, 404),
        ("PUT", "seats/none", {"online": True, "lease": 31}, 400),
        ("GET", "history?before=" + "9" * 30, None, 400),
        ("GET", "history?containing=%00%ff'%25", None, 200),
        ("GET", "history/²", None, 400),
        ("GET", "history/1/rule", None, 404),
        ("GET", "requests/none/skeletons/0", None, 404),
    ],
    ids=lambda value: ascii(value)[:24],
)
async def test_bad_input_gets_a_plain_answer(visitor, method, path, body, status):
    await visitor.sign_in()
    assert (await visitor.ask(method, path, body)).status == status
