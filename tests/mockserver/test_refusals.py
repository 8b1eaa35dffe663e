"""Each refusal, beside an accepted request that differs only in the part at fault."""

import gzip
import json

import pytest

from tests.mockserver.calls import APIS, body, call, choice, error_of, image, png, result, tool
from wetcheck_server.settings import KeyEntry, LimitChanges

KIB = 1024


def holding(schema):
    return {"type": "object", "properties": {"x": schema}}


def nested(depth):
    return {"type": "object"} if depth == 1 else holding(nested(depth - 1))


def wide(nodes):
    return {"type": "object", "properties": {f"p{number}": {} for number in range(nodes - 1)}}


def sized(size):
    return {"description": "x" * (size - len('{"description":""}'))}


SCHEMAS = {
    "pattern": ({"properties": {"pattern": {}, "$ref": {}}}, holding({"items": {"pattern": "a"}})),
    "composition": (holding({"type": ["string", "null"]}), holding({"anyOf": [{}]})),
    "dialect": ({"$schema": "https://json-schema.org/draft/2020-12/schema"}, {"$schema": "draft-07"}),
    "additional": ({"additionalProperties": True}, {"additionalProperties": {}}),
    "tuple": (holding({"items": {}}), holding({"items": [{}]})),
    "boolean": (holding({}), holding(True)),
    "root": ({"type": "object"}, {"type": "array"}),
    "depth": (nested(16), nested(17)),
    "nodes": (wide(256), wide(257)),
    "size": (sized(16 * KIB), sized(16 * KIB + 1)),
    "long number": (holding({"maximum": 10**127}), holding({"maximum": 10**128})),
    "exponent": (holding({"minimum": 1e-308}), holding({"minimum": 1e-309})),
    "annotation": (holding({"encrypted": True, "default": {"$ref": 1}}), holding({"encrypted": "yes"})),
}


def twins(api):
    def with_tools(*tools, **fields):
        return body(api, tools=list(tools), **fields)

    def after(*history):
        return body(api, history=history)

    many = [tool(api, f"t{number}") for number in range(65)]
    yield from ((name, *(with_tools(tool(api, schema=one)) for one in pair)) for name, pair in SCHEMAS.items())
    yield "tools", with_tools(*many[:64]), with_tools(*many)
    yield "distinct", with_tools(*many[:2]), with_tools(many[0], many[0])
    yield "description", *(with_tools(tool(api, description="é" * 8 * KIB + extra)) for extra in ("", "x"))
    yield "strict", *(with_tools(tool(api, schema=holding({}), strict=strict)) for strict in (False, True))
    yield "named", *(with_tools(tool(api), tool_choice=choice(api, name)) for name in ("double", "other"))
    yield "result", after(call(api), result(api)), after(result(api))
    yield "no result", after(call(api), result(api)), after(call(api))
    yield "two results", after(call(api), result(api)), after(call(api), result(api), result(api))
    yield "late result", after(call(api), result(api)), after(call(api), {"role": "user", "content": "x"}, result(api))
    yield "mislabelled", body(api, [image(api, png())]), body(api, [image(api, png(), "image/jpeg")])
    yield "image bomb", body(api, [image(api, png(4096, 4096))]), body(api, [image(api, png(65_536, 65_536))])
    yield "image result", *(after(call(api), result(api, content=[image(api, data)])) for data in (png(), png()[:40]))
    if api != "messages":
        yield "store", body(api, store=False), body(api, store=True)
        for good, bad in (("1e308", "9e308"), ("0e308", "0e309"), ("1" * 128, "-" + "1" * 128), ("1", "NaN")):
            yield good, *(after(call(api, arguments=f'{{"x": {number}}}'), result(api)) for number in (good, bad))


@pytest.mark.parametrize("api", APIS)
async def test_a_refusal_names_its_cause_and_its_twin_is_accepted(running, api):
    for name, good, bad in twins(api):
        assert (await running.post(api, good)).status_code == 200, name
        refused = await running.post(api, bad)
        assert refused.status_code == 400, name
        assert error_of(api, refused)["message"]


async def test_a_tool_list_that_passed_on_one_server_is_judged_afresh_on_another(start):
    sent = body("chat", tools=[tool("chat", "a"), tool("chat", "b")])
    assert (await (await start()).post("chat", sent)).status_code == 200
    assert (await (await start(limits=LimitChanges(tools=1))).post("chat", sent)).status_code == 400


async def test_additional_tools_count_with_the_others(running):
    extra = {"type": "additional_tools", "role": "developer", "tools": [tool("responses", "extra")]}
    for count, status in ((63, 200), (64, 400)):
        tools = [tool("responses", f"t{number}") for number in range(count)]
        assert (await running.post("responses", body("responses", history=[extra], tools=tools))).status_code == status


async def test_hints_are_accepted_and_not_echoed(running):
    hints = {"metadata": {"a": "marker"}, "client_metadata": {"a": "marker"}, "prompt_cache_key": "marker"}
    response = await running.post("responses", body("responses", include=["reasoning.encrypted_content"], **hints))
    assert (response.status_code, "marker" in response.text) == (200, False)


@pytest.mark.parametrize("framing", ["plain", "chunked", "gzip"])
async def test_the_request_limit_holds_however_the_body_is_framed(running, framing):
    async def chunks(data):
        yield data

    for size, status in ((256 * KIB, 200), (256 * KIB + 1, 413)):
        data = json.dumps(body("chat")).encode().ljust(size)
        content = {"plain": data, "chunked": chunks(data), "gzip": gzip.compress(data)}[framing]
        headers = {"Content-Encoding": "gzip"} if framing == "gzip" else {}
        assert (await running.http.post("/v1/chat/completions", content=content, headers=headers)).status_code == status


async def test_the_prompt_limit_is_in_bytes_and_apart_from_the_request_limit(start):
    running = await start(limits=LimitChanges(prompt_bytes=KIB))
    assert (await running.post("chat", body("chat", "é" * 512))).status_code == 200
    assert (await running.post("chat", body("chat", "é" * 512 + "x"))).status_code == 413


async def test_a_key_sees_only_its_models(start):
    running = await start(models=("moses", "aaron"), keys=(KeyEntry("all"), KeyEntry("one", ("moses",))))
    for key, seen, status in (("all", ["moses", "aaron"], 200), ("one", ["moses"], 404)):
        client = running.client({"Authorization": f"Bearer {key}"})
        assert [model["id"] for model in (await client.get("/v1/models")).json()["data"]] == seen
        assert (await client.get("/v1/models/aaron")).status_code == status
        assert (await client.post("/v1/chat/completions", json=body("chat", model="aaron"))).status_code == status
    assert (await running.http.get("/v1/models")).status_code == 401
    assert "aaron" not in (await running.client().get("/openapi.json")).text


async def test_messages_takes_one_credential_and_a_known_version(running):
    version, key = {"anthropic-version": "2023-06-01"}, {"x-api-key": "sk-live-example"}
    for headers, status in (
        (version | key, 200),
        (version | key | {"Authorization": "Bearer sk-live-example"}, 401),
        (version, 401),
        (key, 400),
        (key | {"anthropic-version": "1999-01-01"}, 400),
    ):
        assert (
            await running.client(headers).post("/v1/messages?beta=true", json=body("messages"))
        ).status_code == status
