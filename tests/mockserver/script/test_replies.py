import asyncio
import json

import pytest

from tests.mockserver.script.asking import APIS, WEATHER, anthropic_for, ask, openai_for, post, said
from wetcheck import MockServer, regex
from wetcheck_io.errors import InputError

TOOLS = [{"type": "function", "function": WEATHER}]


@pytest.mark.parametrize("typed", ["no", "2024-01-01", "null", "true", "007", "1.10", "1e3", "12:30", "'{{ user }}'"])
def test_a_reply_is_the_text_that_was_typed(mock, typed):
    mock.load(f"rules:\n  - when:\n      user: {typed}\n    reply: {typed}\n")
    assert said(mock, typed.strip("'")) == typed.strip("'")


def test_json_output_is_encoded(mock):
    mock.load("rules:\n- reply: {json: {answer: no, count: 2, day: 2024-01-01}}")
    text = said(mock, "JSON please", response_format={"type": "json_object"})
    assert json.loads(text) == {"answer": "no", "count": 2, "day": "2024-01-01"}


@pytest.mark.parametrize("api", APIS)
def test_several_calls_stream_and_missing_arguments_are_made_up(mock, api):
    mock.reply(calls=[{"name": "get_weather", "arguments": '{"city": "Oslo"}'}, "get_weather"])
    calls = ask(mock, api, "go", tools=[WEATHER], stream=True).calls
    assert calls == [("get_weather", {"city": "Oslo"}), ("get_weather", {"city": "example"})]


def test_custom_and_namespaced_calls(mock):
    mock.reply(calls=[{"name": "patch", "input": " two\nlines "}, "sky.get_weather", "get_weather"])
    sky = {"type": "namespace", "name": "sky", "description": "", "tools": [{"type": "function", **WEATHER}]}
    tools = [{"type": "custom", "name": "patch"}, sky]
    custom, *functions = openai_for(mock).responses.create(model="moses", input="go", tools=tools).output
    assert (custom.type, custom.input) == ("custom_tool_call", " two\nlines ")
    assert [(call.namespace, call.name) for call in functions] == [("sky", "get_weather")] * 2


def test_thinking_refusals_and_truncation_where_the_persona_has_them():
    with MockServer(environment=False) as mock:
        mock.when("think").reply("42", thinking="Six sevens.")
        mock.when("refuse").reply(refusal="I cannot.")
        mock.when("cut").reply("Once upon", finish="length")
        message = anthropic_for(mock).messages.create(
            model="any",
            max_tokens=2000,
            thinking={"type": "enabled", "budget_tokens": 1024},
            messages=[{"role": "user", "content": "think"}],
        )
        assert (message.content[0].thinking, message.content[1].text) == ("Six sevens.", "42")
        assert post(mock, "refuse").json()["choices"][0]["message"]["refusal"] == "I cannot."
        assert post(mock, "cut").json()["choices"][0]["finish_reason"] == "length"


@pytest.mark.parametrize(
    ("reply", "fields", "cause"),
    [
        ("{calls: [get_wether]}", {"tools": TOOLS}, "did you mean `get_weather`"),
        ("{calls: [get_weather]}", {}, "it offers none"),
        ("{calls: [{name: get_weather, arguments: {city: 7}}]}", {"tools": TOOLS}, "break the schema"),
        ("{calls: [get_weather]}", {"tools": TOOLS, "tool_choice": "none"}, "forbids calls"),
        ("words", {"tools": TOOLS, "tool_choice": "required"}, "demands"),
        ("{text: a, thinking: b}", {}, "has no thinking"),
    ],
)
def test_a_reply_that_the_provider_could_not_send_is_a_script_error(mock, reply, fields, cause):
    mock.load(f"rules:\n- reply: {reply}")
    error = post(mock, "go", **fields).json()["error"]
    assert error["code"] == "script_error"
    assert error["message"].startswith("script:2: ") and cause in error["message"]


def test_a_function_is_asked_when_the_request_arrives(mock):
    late = {}

    async def shout(request):
        await asyncio.sleep(0)
        return {"text": request.user.upper()}

    mock.when(lambda request: request.body.get("temperature") == 0).reply(lambda request: late["id"])
    mock.reply(shout)
    late["id"] = "order-7"
    assert (said(mock, "a", temperature=0), said(mock, "a")) == ("order-7", "A")


@pytest.mark.parametrize("function", [lambda request: 1 / 0, lambda request: None, lambda request: pytest.fail("no")])
def test_a_function_that_fails_is_a_script_error(mock, function):
    mock.reply(function)
    assert "its function failed" in said(mock, "a")


def test_a_template_reads_captures_and_fills_arguments(mock):
    mock.when(regex(r"in (?P<city>\pL+)"), step=1).template(
        calls=[{"name": "get_weather", "arguments": {"city": "{{ match.city | upper }} {{ match[1] | length }}"}}]
    )
    mock.template("{% if (tool_result | fromjson).items > 1 %}{{ tools | join('+') }}{% endif %}\n")
    assert ask(mock, "chat", "Weather in Tromsø?", tools=[WEATHER]).calls == [("get_weather", {"city": "TROMSØ 6"})]
    assert ask(mock, "chat", "x", ({}, '{"items": 2}'), tools=[WEATHER]).text == "get_weather\n"


def test_what_the_caller_wrote_is_never_run_as_a_template(mock):
    mock.template("{{ user }}")
    assert said(mock, "{{ 7 * 7 }}") == "{{ 7 * 7 }}"


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in user %}{% endfor %}",
        "{{ range(9) }}",
        "{{ user.upper() }}",
        "{{ 9 ** 9 ** 9 }}",
        "{{ user | center(99999999999) }}",
        "{% include 'x' %}",
        "{% set a = 1 %}",
        "{{ [user, user] }}",
        "{{ usr }}",
        "{{ user",
        "{{ user }}" * 600,
        "{{" + "(" * 2000,
    ],
    ids=lambda template: template[:30],
)
def test_a_template_outside_the_sandbox_is_refused_when_it_is_added(mock, template):
    with pytest.raises(InputError, match="template"):
        mock.template(template)


@pytest.mark.parametrize(
    "template",
    [
        "{{ user.__class__ }}",
        "{{ user['upper'] }}",
        "{{ headers.authorization }}",
        "{{ user * 99999999999 }}",
        "{{ '%999999999s' % user }}",
        "{{ user | replace('', user) }}",
        "{{ user | join(user) }}",
        "{{ user" + " | tojson" * 40 + " }}",
        "{{ user }}" * 200,
    ],
    ids=lambda template: template[:30],
)
def test_a_template_reaches_no_object_or_key_and_makes_nothing_huge(mock, template):
    mock.template(template)
    assert "the template failed" in said(mock, "x" * 10_000)
