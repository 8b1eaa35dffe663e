import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.mockserver.script.asking import APIS, WEATHER, ask, post, said
from wetcheck import contains, regex
from wetcheck_server.script import matching
from wetcheck_server.script.rule import Rule


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_one_script_answers_a_tool_round_trip_on_every_api(mock, api, stream):
    mock.when(tool_result=contains("rain"), after_call="get_weather").reply("Take a coat.")
    mock.when(after_call="get_weather").reply("Leave the coat.")
    mock.when(contains("weather")).call("get_weather", {"city": "Oslo"})
    options = {"tools": [WEATHER], "stream": stream}
    assert ask(mock, api, "The weather?", **options).calls == [("get_weather", {"city": "Oslo"})]
    assert ask(mock, api, "The weather?", ({}, "rain"), **options).text == "Take a coat."
    assert ask(mock, api, "The weather?", ({}, "sun"), **options).text == "Leave the coat."


@pytest.mark.parametrize("api", APIS)
def test_the_turn_and_step_come_from_the_history_in_any_order_of_requests(mock, api):
    mock.template("{{ turn }}.{{ step }} {{ user }} [{{ tool_result }}]")
    assert ask(mock, api, "a", ({}, "r1"), ({}, "r2"), tools=[WEATHER]).text == "3.3 a [r2]"
    assert ask(mock, api, "a").text == "1.1 a []"
    assert ask(mock, api, "a", ({}, "r1"), "done", "b", tools=[WEATHER]).text == "3.1 b []"


@pytest.mark.parametrize("api", APIS)
def test_rules_tell_requests_apart_by_system_prompt_tools_history_and_api(mock, api):
    mock.when("hi", system=[contains("pirate"), contains("ARR", ignore_case=True)]).reply("Ahoy")
    mock.when("hi", tools="get_weather").reply("Tools")
    mock.when("hi", earlier="before", turn=2).reply("Again")
    mock.when("hi", api="messages", model="moses", tools=[]).reply("messages")
    mock.when("hi").reply("other")
    assert ask(mock, api, "hi", system="A pirate says arr.").text == "Ahoy"
    assert ask(mock, api, "hi", tools=[WEATHER]).text == "Tools"
    assert ask(mock, api, "before", "yes", "hi").text == "Again"
    assert ask(mock, api, "hi", system="A pirate.").text == ("messages" if api == "messages" else "other")


def test_bare_text_is_an_exact_match(mock):
    mock.when("hi").reply("exact")
    mock.when(regex(r"^\d+ é$")).reply("number")
    mock.when(re.compile("^HI.there", re.IGNORECASE | re.DOTALL)).reply("flags")
    mock.reply("other")
    asked = ["hi", "this", "Hi", "12 é", "hi\nthere"]
    assert [said(mock, text) for text in asked] == ["exact", "other", "other", "number", "flags"]


def test_a_header_matches_in_any_letter_case(mock):
    mock.when(headers={"X-Tenant": "a"}).reply("A")
    mock.when(headers={"x-tenant": []}).reply("nobody")
    assert said(mock, "hi", headers={"x-TENANT": "a"}) == "A"
    assert said(mock, "hi") == "nobody"
    assert post(mock, "hi", headers={"x-tenant": "b"}).status_code == 500


def test_a_result_must_come_from_the_named_tool(mock):
    mock.when(after_call="a", tool_result="from b").reply("mixed")
    mock.when(after_call="b", tool_result="from b").reply("right")
    calls = [{"id": name, "type": "function", "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    results = [{"role": "tool", "tool_call_id": name, "content": f"from {name}"} for name in "ab"]
    history = [{"role": "user", "content": "go"}, {"role": "assistant", "tool_calls": calls}, *results]
    assert said(mock, "", messages=history) == "right"


def test_a_rule_is_passed_over_once_it_is_used_up(mock):
    failing = mock.error(503, times=2)
    mock.reply("fine")
    assert [post(mock, "hi").status_code for _ in range(4)] == [503, 503, 200, 200]
    assert failing.uses == 2


def test_an_unmatched_request_is_told_the_nearest_rule_and_the_cause(mock):
    mock.load("rules:\n- {when: {user: goodbye}, reply: a}\n- {when: {user: hello there}, reply: b}\n")
    response = post(mock, "hello their")
    assert (response.status_code, response.headers["x-should-retry"]) == (500, "false")
    assert response.json()["error"]["code"] == "script_error"
    assert response.json()["error"]["message"] == (
        "No rule matches the user message 'hello their'. "
        "The nearest is script:3: it wants user to be 'hello there', and got 'hello their'."
    )


def test_the_cause_shows_where_long_texts_part_and_hides_credentials(mock):
    mock.when("x" * 500 + "A", headers={"authorization": "Bearer the-right-key"}).reply("a", times=1)
    message = said(mock, "x" * 500 + "B")
    assert "xA'" in message and "xB'" in message and "another header authorization" in message
    assert "the-right-key" not in message and mock.api_key not in message


def test_a_used_up_rule_is_named_as_such(mock):
    mock.when("hi").reply("a", times=1, name="once")
    said(mock, "hi")
    assert re.search(r"once \(test_matching.py:\d+\): it is used up", said(mock, "hi"))


def test_a_rule_that_can_never_answer_is_warned_of(mock):
    mock.when("weather").reply("a")
    with pytest.warns(UserWarning, match="never answers"):
        mock.when("weather", after_call="get_weather").reply("b")
    mock.when("weather").reply("c", first=True)
    assert said(mock, "weather") == "c"


def test_a_pattern_that_makes_a_backtracking_engine_hang_is_answered(mock):
    mock.when(regex("^(a+)+$")).reply("all a")
    mock.reply("other")
    assert said(mock, "a" * 100_000 + "!") == "other"


def test_an_exact_match_among_many_rules_tests_only_itself(mock, monkeypatch):
    rules = [{"when": {"user": {"contains": f"<{n}>"} if n % 2 else f"q{n}"}, "reply": f"a{n}"} for n in range(2001)]
    mock.load({"rules": rules})
    tested, matches = [], Rule.takes
    monkeypatch.setattr(Rule, "takes", lambda rule, *given: tested.append(rule) or matches(rule, *given))
    assert said(mock, "q2000") == "a2000"
    assert len(tested) == 1


@pytest.mark.filterwarnings("ignore:.*never answers")
def test_the_index_always_finds_the_rule_that_a_plain_scan_would(mock):
    dice, words, order = random.Random(1), ["a", "b", "ab"], []
    for number in range(40):
        user = dice.choice([None, *words, *map(contains, words)])
        system = dice.choice([None, *words])
        first = dice.random() < 0.3
        mock.when(user, **({"system": system} if system else {})).reply(str(number), times=1, first=first)
        order.insert(0 if first else len(order), (user, system, str(number)))
        if number % 2:
            asked, told = dice.choice(words), dice.choice(words)
            fitting = [
                rule
                for rule in order
                if (rule[0] in (None, asked) or getattr(rule[0], "contains", "-") in asked) and rule[1] in (None, told)
            ]
            got = said(mock, "", messages=[{"role": "system", "content": told}, {"role": "user", "content": asked}])
            assert got == order.pop(order.index(fitting[0]))[2] if fitting else got.startswith("No rule")


def test_heavy_matching_holds_up_no_other_request_and_hopeless_matching_is_refused(mock, monkeypatch):
    monkeypatch.setattr(matching, "MAX_WORK", 10**9)
    started, finish = threading.Event(), threading.Event()
    mock.when(lambda request: request.user.endswith("wait") and (started.set() or finish.wait(60))).reply("waited")
    mock.when(regex("x.{1000}")).reply("never")
    mock.reply("other")
    with ThreadPoolExecutor() as pool:
        heavy = pool.submit(said, mock, "a" * 20_000 + "wait")
        assert started.wait(60) and said(mock, "light") == "other" and not heavy.done()
        finish.set()
    assert heavy.result() == "waited"
    assert "too large for 200,000 bytes" in said(mock, "a" * 200_000)


def test_texts_that_only_look_alike_are_shown_apart(mock):
    mock.when("cafe\u0301").reply("a")
    assert said(mock, "café").endswith("it wants user to be 'cafe\\u0301', and got 'café'.")
