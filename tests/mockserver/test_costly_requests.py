"""A small request cannot make the server work without end."""

import asyncio
import base64
import json
import threading

import pytest

from tests.mockserver.calls import body, error_of, tool
from wetcheck_server import script
from wetcheck_server.errors import ApiError
from wetcheck_server.rules import arguments, schema_jobs, schema_worker
from wetcheck_server.script import journal, loading


def holding(schema, **more):
    return {"type": "object", "properties": {"x": schema}, "required": ["x"], **more}


def doubling(keyword, leaf):
    levels = {f"d{level}": {keyword: [{"$ref": f"#/$defs/d{level + 1}"}] * 2} for level in range(60)}
    return holding({"$ref": "#/$defs/d0"}, **{"$defs": {**levels, "d60": leaf}})


def unevaluated(depth):
    return {"allOf": [unevaluated(depth - 1)], "unevaluatedProperties": False} if depth else holding({})


def forced(schema):
    return body("chat", tools=[tool("chat", schema=schema)], tool_choice="required")


@pytest.fixture
async def vendors(start):
    return await start(persona="vendors")


@pytest.mark.parametrize(
    "sent",
    [
        json.dumps(forced(doubling("oneOf", {"type": "string"}))),
        json.dumps(forced(doubling("anyOf", {"not": {}}))).replace("$ref", r"\u0024ref"),
        json.dumps(forced(unevaluated(40))),
        json.dumps(forced({"properties": {f"p{n}": {"pattern": rf"\p{{L}}{{100}}{n}"} for n in range(9000)}})),
    ],
    ids=["references", "escaped references", "unevaluated", "patterns"],
)
async def test_a_costly_schema_is_refused_and_the_next_is_served(vendors, monkeypatch, sent):
    with monkeypatch.context() as patch:
        patch.setattr(schema_jobs, "SECONDS", 0.2)
        response = await vendors.post("chat", sent)
    assert (response.status_code, error_of("chat", response)["code"]) == (400, "schema_too_costly")
    schema = b'{"properties": {"a": {"pattern": "^b"}}}'
    assert (await schema_jobs.finish(arguments.first_mismatch, schema, {"a": "c"})).startswith("at /a")


def stalling(monkeypatch, job_name):
    """Holds the first job of this name until the second event is set."""
    began, may_end, ask, loop = asyncio.Event(), threading.Event(), schema_worker.ask, asyncio.get_running_loop()

    def stalled(seconds, function, given):
        assert threading.current_thread() is not threading.main_thread()
        if function.__name__ == job_name and not began.is_set():
            loop.call_soon_threadsafe(began.set)
            assert may_end.wait(60)
        return ask(seconds, function, given)

    monkeypatch.setattr(schema_worker, "ask", stalled)
    return began, may_end


@pytest.mark.parametrize("job_name", ["_problem", "_make_json", "_first_mismatch"])
@pytest.mark.parametrize("rules", [None, [{"reply": {"calls": ["f"]}, "times": 2}]], ids=["auto", "script"])
async def test_others_are_served_while_one_schema_is_at_work(vendors, monkeypatch, job_name, rules):
    def patterned(letter):
        schema = holding({"type": "string", "pattern": f"^{letter}{job_name}{bool(rules)}$"})
        return body("chat", tools=[tool("chat", "f", schema)], tool_choice="required")

    if rules:
        script.attach(vendors.server, None)
        router = vendors.server.operator
        router.load(router.main, loading.from_value("script", {"rules": rules}))
    began, may_end = stalling(monkeypatch, job_name)
    slow = asyncio.create_task(vendors.post("chat", patterned("a")))
    try:
        await asyncio.wait_for(began.wait(), 60)
        assert f"b{job_name}" in (await vendors.post("chat", patterned("b"))).text
        assert not slow.done()
    finally:
        may_end.set()
    assert f"a{job_name}" in (await slow).text


async def test_a_submitted_reply_is_checked_in_the_other_process(vendors):
    await vendors.control.put("/control/presence", json={"online": True})
    sent = body("chat", tools=[tool("chat", "f", holding({"pattern": "^a"}))])
    caller = asyncio.create_task(vendors.post("chat", sent))
    (waiting,) = (await vendors.control.get("/control/requests?after=0&wait=60")).json()["requests"]
    for text, status in (("b", 422), ("a", 200)):
        reply = {"calls": [{"name": "f", "arguments": {"x": text}}]}
        assert (
            await vendors.control.post(f"/control/requests/{waiting['id']}/reply", json=reply)
        ).status_code == status
    assert (await caller).status_code == 200


async def test_a_postponed_request_is_read_from_its_start(vendors):
    items = [
        {
            "type": "additional_tools",
            "role": "developer",
            "tools": [tool("responses", name, holding({"pattern": name}))],
        }
        for name in "ab"
    ]
    sent = {"model": "m", "input": [*items, {"role": "user", "content": "Hi."}]}
    for path in ("/v1/responses/input_tokens", "/v1/responses"):
        assert (await vendors.http.post(path, json=sent)).status_code == 200
        sent["input"][0]["tools"][0]["name"] = "c"


async def test_the_schemas_of_one_request_share_its_time_and_the_next_has_its_own(vendors, monkeypatch):
    monkeypatch.setattr(schema_worker, "ask", lambda seconds, function, arguments: (None, 0.4 * schema_jobs.SECONDS))
    tools = [tool("chat", f"t{number}", holding({"pattern": f"a{number}"})) for number in range(4)]
    assert error_of("chat", await vendors.post("chat", body("chat", tools=tools)))["code"] == "schema_too_costly"
    for few in (tools[:2], tools[2:]):
        assert (await vendors.post("chat", body("chat", tools=few))).status_code == 200


async def test_the_other_process_counts_the_time_of_calls_that_succeed(monkeypatch):
    monkeypatch.setattr(schema_jobs, "SECONDS", 0.2)
    with pytest.raises(ApiError, match="too costly"):
        for start in range(2000):
            await schema_jobs.finish(schema_jobs.result_of, sum, range(start, 1_000_000))


def test_a_plain_schema_needs_no_other_process(monkeypatch):
    monkeypatch.delattr(schema_worker, "ask")
    assert arguments.first_mismatch(b'{"properties": {"pattern": {"type": "string"}}}', {"pattern": "a"}) is None


def test_an_error_in_the_other_process_is_raised_here():
    with pytest.raises(ValueError, match="invalid literal"):
        schema_jobs.result_of(int, "x")


BOUNDS = {"a": {"minimum": 7}, "b": {"type": "integer"}}


def draft(number):
    return {"$schema": f"http://json-schema.org/draft-0{number}/schema#"}


@pytest.mark.parametrize(
    ("schema", "made"),
    [
        (holding({"type": "integer", "minimum": 5, "exclusiveMinimum": True}, **draft(4)), 6),
        (holding({"$ref": "#/$defs/a%20b"}, **{"$defs": {"a b": {"const": 2}}}), 2),
        (holding({"$ref": "#/$defs/y/anyOf/1"}, **{"$defs": {"y": {"anyOf": [{}, {"const": 3}]}}}), 3),
        (holding({"allOf": [{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/b"}]}, **{"$defs": BOUNDS}), 7),
    ],
)
async def test_schemas_as_generators_write_them_are_satisfied(vendors, schema, made):
    message = (await vendors.post("chat", forced(schema))).json()["choices"][0]["message"]
    assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == {"x": made}


async def test_a_keyword_that_its_dialect_ignores_may_hold_anything(vendors):
    response = await vendors.post("chat", forced(holding({"type": "array", "prefixItems": 3}, **draft(7))))
    assert error_of("chat", response)["code"] == "unsatisfiable_schema"


def long_output():
    return {"type": "json_schema", "json_schema": {"name": "x", "schema": holding({"minLength": 100_000})}}


def padded_jpeg():
    data = base64.b64encode(b"\xff\xd8" + b"\xff" * 20_000 + b"\xc0\0\x11\x08\0\x01\0\x01\x03\xff\xd9").decode()
    return [{"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{data}"}}]


@pytest.mark.parametrize(
    ("path", "make", "cause"),
    [
        ("/v1/chat/completions", lambda: body("chat", n=128, logprobs=True, response_format=long_output()), "64 MiB"),
        ("/v1/chat/completions", lambda: body("chat", tools=[tool("chat", "?", {})] * 5000), "limit is 4096"),
        ("/v1/chat/completions", lambda: body("chat", padded_jpeg()), "not a whole"),
        ("/v1/embeddings", lambda: {"model": "m", "input": "a " * 2_000_001}, "limit is 1000000"),
        ("/api/embed", lambda: {"model": "m", "input": "a " * 2_000_001}, "limit is 1000000"),
        ("/api/chat", lambda: {"model": "m", "keep_alive": "1" * 101}, "longer than 100"),
        ("/api/chat", lambda: {"model": "m", "options": {"stop": ["x"] * 8193}}, "more than 8192"),
    ],
)
async def test_what_multiplies_the_work_is_bounded(vendors, path, make, cause):
    response = await vendors.http.post(path, json=make())
    assert response.status_code == 400
    assert cause in response.text


async def test_long_replies_count_towards_the_journals_limit(vendors, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 150_000)
    script.attach(vendors.server, None)
    for _ in range(3):
        assert (await vendors.post("chat", body("chat", response_format=long_output()))).status_code == 200
    assert (await vendors.control.get("/control/journal")).json()["dropped"] == 2
