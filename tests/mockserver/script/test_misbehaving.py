"""What a rule can say beside a correct reply: a model's mistakes, nothing at all, and token counts."""

import pytest

from tests.mockserver.script.asking import APIS, HTTP, WEATHER, anthropic_for, ask, openai_for, post, said
from wetcheck_io.errors import InputError
from wetcheck_server.faults import LIBRARY, kinds

TOOLS = [{"type": "function", "function": WEATHER}]
BROKEN = '{"city": "Os'


def call(name, arguments):
    return {"calls": [{"name": name, "arguments": arguments}]}


@pytest.mark.parametrize(
    ("reply", "fields", "sent"),
    [
        (call("get_weather", {"city": 5}), {"tools": TOOLS}, [("get_weather", '{"city":5}')]),
        (call("get_weather", BROKEN), {"tools": TOOLS}, [("get_weather", BROKEN)]),
        (call("get_weather", ""), {"tools": TOOLS}, [("get_weather", "")]),
        ({"calls": ["nonesuch"]}, {}, [("nonesuch", "{}")]),
        (call("get_weather", '{"city":""}'), {"tools": TOOLS, "tool_choice": "none"}, [("get_weather", '{"city":""}')]),
        ("No call.", {"tools": TOOLS, "tool_choice": "required"}, "No call."),
        ("Sure! Here it is", {"response_format": {"type": "json_object"}}, "Sure! Here it is"),
        ("", {"response_format": {"type": "json_object"}}, ""),
    ],
)
def test_a_models_mistake_is_sent_only_with_misbehave(vendors, reply, fields, sent):
    vendors.reply(reply, times=1)
    vendors.reply(reply, misbehave=True)
    assert "`misbehave: true`" in said(vendors, "JSON, please", **fields)
    message = post(vendors, "JSON, please", **fields).json()["choices"][0]["message"]
    calls = [tuple(one["function"].values()) for one in message.get("tool_calls", ())]
    assert (calls or message["content"]) == sent


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_wrong_arguments_an_unknown_tool_and_an_empty_reply_reach_each_sdk(vendors, api, stream):
    vendors.when("wrong").call("get_weather", {"city": 5}, misbehave=True)
    vendors.when("unknown").call("nonesuch", {"a": 1}, misbehave=True)
    vendors.when("empty").reply("")
    answers = [ask(vendors, api, user, tools=[WEATHER], stream=stream) for user in ("wrong", "unknown", "empty")]
    assert answers == [("", [("get_weather", {"city": 5})]), ("", [("nonesuch", {"a": 1})]), ("", [])]


def test_wetware_sends_no_empty_reply(mock):
    mock.reply("")
    assert "The reply is empty" in said(mock, "hi")


def test_broken_arguments_are_refused_where_the_api_cannot_carry_them(vendors):
    vendors.call("f", BROKEN, misbehave=True)
    body = {"model": "m", "max_tokens": 99, "messages": [{"role": "user", "content": "hi"}]}
    events = anthropic_for(vendors).messages.create(**body, stream=True)
    assert "".join(event.delta.partial_json for event in events if event.type == "content_block_delta") == BROKEN
    with pytest.raises(Exception, match="except in a stream"):
        anthropic_for(vendors).messages.create(**body)
    assert "must be a JSON object" in HTTP.post(f"{vendors.url}/api/chat", json=body).json()["error"]


def test_usage_is_given_in_each_apis_own_terms(vendors):
    vendors.when("partly").reply(usage={"output": 7})
    vendors.reply("Hi.", usage={"input": 100, "output": 20, "cached": 75})
    chat = post(vendors, "hi").json()["usage"]
    assert (chat["prompt_tokens"], chat["total_tokens"], chat["prompt_tokens_details"]["cached_tokens"]) == (
        100,
        120,
        75,
    )
    usage = openai_for(vendors).responses.create(model="m", input="hi").usage
    assert (usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens) == (100, 20, 75)
    messages = [{"role": "user", "content": "hi"}]
    usage = anthropic_for(vendors).messages.create(model="m", max_tokens=99, messages=messages).usage
    assert (usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens) == (25, 20, 75)
    partly = post(vendors, "partly").json()["usage"]
    assert (partly["prompt_tokens"], partly["completion_tokens"]) == (5, 7)


def test_usage_that_the_persona_would_drop_is_an_error(mock):
    mock.reply("Hi.", usage={"input": 1, "output": 1})
    assert "reports no `usage`" in said(mock, "hi")


def test_a_fault_that_would_do_nothing_is_an_error(vendors):
    vendors.reply("Hi.", faults=["chat-no-done"])
    assert "[DONE]" not in post(vendors, "hi", stream=True).text
    assert "needs a stream" in said(vendors, "hi")
    with pytest.raises(Exception, match="is for chat, and this request is for responses"):
        ask(vendors, "responses", "hi", stream=True)
    early = next(name for name, fault in LIBRARY.items() if isinstance(fault, kinds.Accepting))
    with pytest.raises(InputError, match="before a rule is chosen"):
        vendors.reply("Hi.", faults=[early])
