"""Which handler a path and a method reach, and in which format a miss is refused."""

import httpx2
import pytest

from tests.mockserver.calls import error_of
from wetcheck_server.server import Server
from wetcheck_server.settings import Settings


async def ask(method, path, persona="vendors", headers=None):
    headers = {"Authorization": "Bearer token", **(headers or {})}
    async with Server(Settings(persona=persona, control_token="token")) as server, httpx2.AsyncClient() as client:
        return await client.request(method, server.url + path, headers=headers)


@pytest.mark.parametrize(
    ("method", "path", "status", "allow"),
    [
        ("HEAD", "/health", 200, None),
        ("POST", "/health", 405, "GET, HEAD"),
        ("GET", "/control/presence", 405, "DELETE, PUT"),
        ("GET", "/control/nothing", 404, None),
        ("GET", "/v1/chat/completions", 405, "POST"),
    ],
)
async def test_a_wrong_method_is_told_the_right_ones(method, path, status, allow):
    response = await ask(method, path)
    assert (response.status_code, response.headers.get("Allow")) == (status, allow)


@pytest.mark.parametrize("path", ["/control", "/control/nothing", "/control/settings", "/%63ontrol/settings"])
async def test_every_control_path_needs_the_token(path):
    assert (await ask("GET", path, headers={"Authorization": "Bearer other"})).status_code == 401


@pytest.mark.parametrize(
    ("spelt", "model"), [("org/name", "org/name"), ("org%2Fname", "org/name"), ("%7Ba%7D%0A", "{a}\n")]
)
async def test_a_model_in_a_path_may_have_any_character(spelt, model):
    assert (await ask("GET", f"/v1/models/{spelt}")).json()["id"] == model


@pytest.mark.parametrize(
    ("path", "headers", "api"),
    [
        ("/v1/nothing", {}, "chat"),
        ("/v1/nothing", {"anthropic-version": "2023-06-01"}, "messages"),
        ("/v1/messages/nothing", {}, "messages"),
        ("/api/nothing", {}, "chat"),
    ],
)
async def test_an_unknown_path_is_refused_in_the_format_that_it_suggests(path, headers, api):
    assert "There is no endpoint" in error_of(api, await ask("GET", path, "openai", headers))["message"]


async def test_an_unknown_path_of_a_served_ollama_gets_its_envelope():
    assert (await ask("GET", "/api/nothing", "ollama")).json() == {"error": "There is no endpoint GET /api/nothing."}
