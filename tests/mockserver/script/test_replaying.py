"""A recording answers the request that was recorded, with the response that was recorded, and nothing else."""

import json

import pytest

from tests.mockserver.script.asking import APIS, HTTP, WEATHER, anthropic_for, ask, openai_for, post, said
from tests.mockserver.script.canned import completion
from wetcheck import MockServer
from wetcheck_io.errors import InputError
from wetcheck_server.script import loading
from wetcheck_server.script.recording import Recording

TOOL = {"type": "function", "function": WEATHER}


@pytest.fixture
def recorder(vendors, canned, recording):
    canned.sends(completion("kept"))
    vendors.record(recording, canned.url)
    return vendors


def replay_only(mock, recording):
    mock.reset()
    mock.record(recording, "http://127.0.0.1:0", replay_only=True)


def test_choices_finish_usage_and_log_probabilities_replay_right_or_wrong(recorder, canned, recording):
    wrong = {"id": "c", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": 5'}}
    body = completion("Positive", "green", "blue", tool_calls=[wrong])
    body["choices"][0]["logprobs"] = {"content": [{"token": "P", "logprob": -2.5, "bytes": [80], "top_logprobs": []}]}
    canned.sends(body)
    fields = {"n": 3, "max_tokens": 1, "logprobs": True, "tools": [TOOL]}
    post(recorder, "hi", **fields)
    replay_only(recorder, recording)
    assert post(recorder, "hi", **fields).json() == body
    messages, options = [{"role": "user", "content": "hi"}], {"include_usage": True}
    chunks = list(
        openai_for(recorder).chat.completions.create(
            model="moses", messages=messages, stream=True, stream_options=options, **fields
        )
    )
    choices = [choice for chunk in chunks for choice in chunk.choices]
    assert [choice.delta.content for choice in choices if choice.delta.content] == ["Positive", "green", "blue"]
    assert [choice.finish_reason for choice in choices if choice.finish_reason] == ["stop"] * 3
    assert [choice.logprobs.content[0].logprob for choice in choices if choice.logprobs] == [-2.5]
    assert chunks[-1].usage.prompt_tokens == 1234


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_stream_replays_whole_and_the_reverse(vendors, recording, api, stream):
    with MockServer(environment=False) as upstream:
        upstream.reply("Looking\u2028\x85 up.", calls=[{"name": "get_weather", "arguments": {"city": c}} for c in "ab"])
        vendors.record(recording, upstream.url, key_env="UPSTREAM_KEY")
        live = ask(vendors, api, "hi", tools=[WEATHER], stream=stream)
    assert len(live.calls) == 2
    assert [ask(vendors, api, "hi", tools=[WEATHER], stream=form) for form in (False, True)] == [live, live]


def history(*results, users=("one", "two"), ids="ab", said="ok"):
    calls = [
        {
            "id": call_id,
            "type": "function",
            "function": {"name": "get_weather", "arguments": json.dumps({"city": city})},
        }
        for call_id, city in zip(ids, "xy", strict=True)
    ]
    earlier = [
        {"role": role, "content": text} for user in users for role, text in (("user", user), ("assistant", said))
    ]
    answers = [
        {"role": "tool", "tool_call_id": call_id, "content": text} for call_id, text in zip(ids, results, strict=True)
    ]
    return [*earlier, {"role": "user", "content": "hi"}, {"role": "assistant", "tool_calls": calls}, *answers]


BASE = {"messages": history("rain", "sun"), "tools": [TOOL], "seed": 1}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"messages": history("sun", "rain")}, "`messages[6]` differs"),
        ({"messages": history("rain", "sun", users=("two", "one"))}, "`messages` has its items in another order"),
        ({"messages": history("rain", "sun", said="no")}, "`messages[1]` differs"),
        ({"tools": [TOOL, {"type": "function", "function": {"name": "more"}}]}, "`tools` had 1 items, and now has 2"),
        ({"tools": [TOOL | {"function": WEATHER | {"description": "New."}}]}, "`tools[0]` differs"),
        ({"seed": 2}, "`seed` was 1, and is now 2"),
        ({"seed": None}, "`seed` was in the recorded request, and is now missing"),
        ({"temperature": 0}, "`temperature` was not in the recorded request"),
        ({"a_new_field": False}, "`a_new_field` was not"),
        ({"model": "other"}, "model to be 'moses', and got 'other'"),
    ],
)
def test_a_difference_is_a_miss_that_names_it(recorder, recording, change, named):
    post(recorder, "", **BASE)
    replay_only(recorder, recording)
    assert named in said(recorder, "", **BASE | change)


def test_what_cannot_change_the_answer_is_no_miss(recorder, recording):
    post(recorder, "", **BASE, temperature=1)
    replay_only(recorder, recording)
    same = {"safety_identifier": "u", "temperature": 1.0, "stop": None, "messages": history("rain", "sun", ids="cd")}
    assert said(recorder, "", **BASE | same) == "kept"


def test_the_user_chooses_what_may_differ(vendors, canned, recording):
    def asked(system, **fields):
        return said(vendors, "", messages=[{"role": "system", "content": system}, *history("a", "b")], **fields)

    canned.sends(completion("kept"))
    vendors.record(recording, canned.url, ignore=["system", "seed", "model"])
    asked("It is Monday.", seed=1)
    replay_only(vendors, recording)
    assert asked("It is Tuesday.", model="other") == "kept"
    assert "`temperature`" in asked("It is Monday.", seed=1, temperature=0)


def test_a_repeated_request_has_one_reply_unless_each_time_is_recorded(recorder, canned, recording):
    def twice(user):
        for text in ("first", "second"):
            canned.sends(completion(text))
            yield said(recorder, user)

    assert list(twice("once")) == ["first", "first"]
    for options in ({"each_time": True}, {"replay_only": True}, {"replay_only": True}):
        recorder.record(recording, canned.url, **options)
        assert list(twice("again")) == ["first", "second"]
    assert len(canned.received) == 3 and "used up" in said(recorder, "again")


def test_a_prompt_of_keys_answers_no_other_prompt(recorder, recording):
    keys = " ".join(f"sk-{letter * 30}" for letter in "ab")
    post(recorder, keys)
    replay_only(recorder, recording)
    assert "sk-a" not in recording.read_text()
    assert said(recorder, keys) == "kept" and "No rule matches" in said(recorder, "two words")


@pytest.mark.parametrize(
    ("variables", "options", "forwards"),
    [
        ({"CI": "true"}, {}, False),
        ({"CI": "false"}, {}, True),
        ({"CI": "1", "WETCHECK_REPLAY_ONLY": "0"}, {}, True),
        ({"CI": "1"}, {"replay_only": False}, True),
        ({"WETCHECK_REPLAY_ONLY": "1"}, {}, False),
        ({}, {"replay_only": True}, False),
    ],
)
def test_replay_only_forwards_nothing(vendors, canned, recording, monkeypatch, variables, options, forwards):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    canned.sends(completion("kept"))
    vendors.record(recording, canned.url, **options)
    assert ("kept" if forwards else "Nothing is forwarded, because") in said(vendors, "hi")
    assert bool(canned.received) == recording.exists() == forwards


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("link", ["previous_response_id", "thread"])
def test_history_that_the_server_stored_is_recorded_and_compared(recording, link, stream):
    def conversation(mock, *users):
        last = None
        for user in users:
            if link == "thread":
                thread = {"type": "continue", "previous_message_id": last.id} if last else {"type": "create"}
                fields = {"messages": [{"role": "user", "content": user}], "extra_body": {"thread": thread}}
                fields |= {"model": "m", "max_tokens": 99}
                if stream:
                    with anthropic_for(mock).messages.stream(**fields) as events:
                        last = events.get_final_message()
                else:
                    last = anthropic_for(mock).messages.create(**fields)
            else:
                fields = {"model": "m", "input": user, "previous_response_id": last and last.id, "stream": stream}
                last = openai_for(mock).responses.create(**fields)
                last = list(last)[-1].response if stream else last
        return last.content[0].text if link == "thread" else last.output_text

    for ending in ("c", "d"):  # the second time, the upstream has never seen the replayed turns
        with MockServer(environment=False) as upstream, MockServer(environment=False) as mock:
            upstream.template("{{ earlier | join }}{{ user }}")
            mock.record(recording, upstream.url, key_env="UPSTREAM_KEY")
            assert [conversation(mock, first, "b", ending) for first in "ax"] == [f"ab{ending}", f"xb{ending}"]
            assert len(upstream.requests) == (6 if ending == "c" else 2)
    with MockServer(recording, environment=False) as mock:
        assert conversation(mock, "x", "b", "c") == "xbc"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", ["/v1/completions", "/api/generate"])
def test_prompts_without_messages_are_recorded(vendors, recording, path, stream):
    def sent(stream):
        body = {"model": "m", "prompt": "Once" if "api" in path else ["Once", "Twice"], "stream": stream}
        return HTTP.post(vendors.url + path, json=body, headers={"Authorization": "Bearer k"}).text

    with MockServer(environment=False) as upstream:
        upstream.reply(" upon")
        vendors.record(recording, upstream.url, key_env="UPSTREAM_KEY")
        live = sent(stream)
    assert sent(stream) == live and '" upon"' in live and '" upon"' in sent(not stream)


def test_a_write_that_fails_half_way_leaves_the_file_whole(recorder, canned, recording):
    resource = pytest.importorskip("resource")
    post(recorder, "first")
    before, limits = recording.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    canned.sends(completion(long := "long " * 40_000))
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(long), limits[1]))
    try:
        with pytest.warns(UserWarning, match="not recorded: .*cannot write"):
            assert said(recorder, "second") == long
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert recording.read_bytes() == before


def test_a_rule_that_a_crash_cut_short_never_answers(recorder, recording):
    post(recorder, "hi")
    whole = recording.read_text().rstrip()
    for size in range(whole.index("- when") + 2, len(whole), 7):
        recorder.reset()
        try:
            recorder.load(whole[:size])
        except InputError:
            continue
        assert post(recorder, "hi").status_code == 500


def test_a_full_recording_takes_no_more(recorder, recording, monkeypatch):
    post(recorder, "first")
    monkeypatch.setattr(loading, "MAX_BYTES", recording.stat().st_size + 10)
    with pytest.warns(UserWarning, match="full at"):
        assert said(recorder, "second") == "kept"
    assert "second" not in recording.read_text()


def test_the_file_is_not_read_again_for_a_new_rule_test_or_process(recorder, canned, recording, monkeypatch):
    post(recorder, "first")
    other_process, inode = Recording(recording), recording.stat().st_ino
    other_process.rule_index()
    monkeypatch.setattr(loading, "from_file", lambda path: pytest.fail("the whole file was read"))
    for user in "abc":
        recorder.reset()
        recorder.record(recording, canned.url)
        post(recorder, user)
    sources = [rule.source for rule in other_process.rule_index().rules]
    monkeypatch.undo()
    assert sources == [rule.source for rule in loading.from_file(recording).rules] and len(sources) == 4
    assert recording.stat().st_ino == inode
