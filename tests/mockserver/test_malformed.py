"""Whatever is sent, the answer is a reply or a 4xx in the right envelope."""

import gzip
import json
import random

import pytest

from tests.mockserver.calls import APIS, body, call, choice, error_of, image, png, result, tool

DEEP = b"[" * 50_000 + b"]" * 50_000
ODD_TEXT = [b"1e999", b"9" * 5000, b'"\\ud800"', b'"\xff"', b"NaN", DEEP, b"[" * 900 + b"]" * 900, b'{"a":1,"a":2}']
ODD_VALUES = [None, True, -1, 1.5, 10**30, "", "x", "%s", [], [[]], [{}], [None], {}, {"type": []}, {"type": "x"}]


def rich(api):
    schema = {"type": "object", "properties": {"x": {"type": "array", "items": {"enum": [1]}, "minItems": 1}}}
    schema |= {"required": ["x"], "additionalProperties": False}
    tools = [tool(api, schema=schema, strict=True)]
    fields = {"tools": tools, "tool_choice": choice(api, "double"), "temperature": 1, "stream": True}
    history = [call(api), result(api, content=[image(api, png())])]
    if api == "chat":
        form = {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}
        fields |= {"response_format": form, "stop": ["x"], "stream_options": {}, "logit_bias": {"1": 1}}
    elif api == "responses":
        custom = {"type": "custom", "name": "c", "format": {"type": "grammar", "syntax": "lark", "definition": "x"}}
        tools.append({"type": "namespace", "name": "n", "tools": [custom]})
        history.append({"type": "additional_tools", "role": "developer", "tools": [tool(api, "more")]})
        fields |= {"text": {"format": {"type": "text"}}, "reasoning": {"effort": "low"}, "instructions": "x"}
    else:
        system = [{"type": "text", "text": "x", "cache_control": {"type": "ephemeral"}}]
        fields |= {"system": system, "output_config": {"effort": "low"}, "thinking": {"type": "disabled"}}
    return json.loads(json.dumps(body(api, history=history, **fields)))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutants(request):
    """The request with each of its values, in turn, replaced by each odd one."""
    for holder, key in list(places(request)):
        original, holder[key] = holder[key], "@@"
        form = json.dumps(request).encode()
        holder[key] = original
        for odd in [*ODD_TEXT, *(json.dumps(value).encode() for value in ODD_VALUES)]:
            yield form.replace(b'"@@"', odd)


@pytest.mark.parametrize("persona", ["wetware", "vendors"])
@pytest.mark.parametrize("api", APIS)
async def test_no_odd_value_anywhere_gives_a_server_error(start, api, persona):
    running, request = await start(persona=persona), rich(api)
    if persona == "wetware":
        request.pop("response_format", None)
    assert (await running.post(api, request)).status_code == 200
    for mutant in random.Random(0).sample(list(mutants(request)), 200):
        response = await running.post(api, mutant)
        assert response.status_code in (200, 400, 404), (mutant[:3000], response.text)
        if response.status_code != 200:
            error_of(api, response)


@pytest.mark.parametrize("api", [*APIS, "count_tokens"])
async def test_a_body_that_is_no_json_object_is_refused(running, api):
    for sent in (b"", b"{", b"[]", b"null", b"\xff\xfe", DEEP, b'{"model": "moses"} x'):
        response = await running.post(api, sent)
        assert response.status_code == 400
        error_of(api, response)


async def test_bad_compression_is_refused_and_a_bomb_is_not_inflated(running):
    good = gzip.compress(json.dumps(body("chat")).encode())
    bomb = gzip.compress(bytes(20_000_000), 1)
    for encoding, sent, status in (
        ("gzip", good[:-9], 400),
        ("gzip", b"x", 400),
        ("br", good, 415),
        ("gzip", bomb, 413),
    ):
        assert (await running.post("chat", sent, Content_Encoding=encoding)).status_code == status


async def test_an_unknown_path_or_method_is_refused_in_the_envelope(running):
    assert error_of("chat", await running.http.get("/v1/responses/resp_1"))["code"] == "unknown_url"
    wrong_method = await running.http.get("/v1/messages")
    assert (wrong_method.status_code, wrong_method.headers["Allow"]) == (405, "POST")
    error_of("messages", wrong_method)
