import json
import re
from pathlib import Path

import pytest

from tests.mockserver.script.asking import WEATHER, ask, openai_for, post, said
from tests.mockserver.script.canned import completion
from wetcheck_io.errors import InputError
from wetcheck_server.script import loading


@pytest.mark.parametrize(
    ("rule", "line", "cause"),
    [
        ("when: {usr: a}\n    reply: b", 3, "did you mean `user`"),
        ("when: {user: a}", 3, "has no `reply`"),
        ("reply: a\n    error: 500", 4, "add `error_after`"),
        ("reply: a\n    template: b", 4, "not both"),
        ("reply: {text: a, json: {}}", 3, "not both"),
        ("reply: {}", 3, "empty"),
        ("reply: a\n    when:\n      user: {regex: '(?=a)'}", 5, "bad regular expression"),
        ("reply: a\n    when:\n      user: {regex: '\\pL{100}'}", 5, "instructions"),
        ("reply: a\n    when:\n      user: {regex: a, contains: b}", 5, "one of"),
        ("reply: a\n    when:\n      user: []", 5, "tests nothing"),
        ("reply: a\n    times: 0", 4, ">= 1"),
        ("reply: a\n    delay: 500ms", 4, "`delay`"),
        ("reply: a\n    stall: 3", 4, "needs `stall_after`"),
        ("reply: a\n    faults: [chat-no-don]", 4, "chat-no-done"),
        ("reply: Order #12 shipped", 3, "`#12 shipped` is read as a comment"),
        ("reply: I love #python", 3, "in quotes"),
        ("reply:\n      json:\n        note: Order #12", 5, "in quotes"),
        ("reply:\n      json:\n        note: I love #python", 5, "in quotes"),
        ("reply: #1 choice", 3, "in quotes"),
        ("reply:\n      json:\n        colour: #fff", 5, "in quotes"),
        ("reply: &amp more", 3, "read as an anchor"),
        ('reply: a\n    when: {user: {regex: "\\bhi"}}', 4, "backspace"),
        ("reply: {text: a, usage: {input: 1, cached: 2}}", 3, "`input` includes `cached`"),
        ("reply: {text: a, embedding: [1]}", 3, "comes alone"),
        ("reply: {embedding: {a: [1], b: [1, 2]}}", 3, "differ in length"),
        ("reply: a\n    response: b", 3, "go together"),
        ("error: 200", 3, ">= 400"),
        ("error: ofline", 3, "offline"),
        ('error: {status: 500, headers: {a: "b\\r\\nc: d"}}', 3, "printable"),
        ("error: {status: 500, headers: {Content-Length: 1}}", 3, "frames the body"),
        ("template: '{{ usr }}'", 3, "did you mean `user`"),
    ],
)
def test_an_error_is_reported_with_its_file_and_line(tmp_path, rule, line, cause):
    path = tmp_path / "s.yaml"
    path.write_text(f"rules:\n  - reply: fine\n  - {rule}\n")
    with pytest.raises(InputError, match=rf"s\.yaml:{line}: .*{re.escape(cause)}"):
        loading.from_file(path)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("version: 3\n", "needs a newer wetcheck"),
        ("otherwise: console\n", "needs `wetcheck serve --console`"),
        ("otherwise: auto\nrecord: {upstream: 'http://127.0.0.1', file: a}\n", "keep one"),
        ("record: {upstream: 'localhost:1', file: a}\n", "http://"),
        ("record: {upstream: 'http://me:pw@127.0.0.1', file: a}\n", "no credentials"),
        ("record: {upstream: 'http://127.0.0.1', file: a, ignore: [tool_result]}\n", "ignore both"),
        (Path("no-such-script.yaml"), "no-such-script.yaml: No such file"),
    ],
)
def test_a_script_that_cannot_work_is_refused(mock, script, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        mock.load(script)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(mock, tmp_path, encoding):
    text = "Rules:\n\n  - When: {User: blåbær}\n    Reply: |\n      one\n      two\nOtherwise: Auto\n"
    (tmp_path / "s.yaml").write_text(text, encoding=encoding, newline="\r\n")
    mock.load(tmp_path / "s.yaml")
    assert said(mock, "blåbær") == "one\ntwo\n"
    assert "automatic operator" in said(mock, "other")


def test_an_error_in_python_names_the_line_that_made_it(mock):
    with pytest.raises(InputError, match=r"test_files\.py:\d+: .*`sytem`"):
        mock.when(sytem="a").reply("b")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("style", [{}, {"indent": "\t"}, {"ensure_ascii": False, "separators": (",", "\n:")}])
def test_valid_json_is_always_read(vendors, tmp_path, encoding, style):
    text, value = "hi 😀 #1 \x7f\x85\u2028\ufffe", {"k" * 2000: [], "<<": {}}
    script = {"rules": [{"when": {"user": text}, "reply": text}, {"reply": {"json": value}}]}
    (tmp_path / "s.json").write_text(json.dumps(script, **style), encoding=encoding)
    vendors.load(tmp_path / "s.json")
    assert (said(vendors, text), json.loads(said(vendors, "other"))) == (text, value)


def test_an_error_in_json_has_its_line(tmp_path):
    for wrong, cause in [('"replly": "a"', "did you mean `reply`"), ('"reply": "\\ud83d"', "half of a character")]:
        (tmp_path / "s.json").write_text(f'{{"rules": [\n{{"reply": "\\ud83d\\ude00"}},\n{{{wrong}}}]}}')
        with pytest.raises(InputError, match=f"s.json:3: .*{cause}"):
            loading.from_file(tmp_path / "s.json")


@pytest.mark.parametrize("key", ["reply", "template"])
def test_numbers_are_sent_as_they_were_typed(mock, key):
    typed = "{a: 1.10, b: 1e3, c: 007, d: +4712345678, e: 0.12345678901234567890, f: 2024-01-01, g: no, h: -0}"
    mock.load(f"rules:\n  - {key}: {{json: {typed}}}\n")
    sent = '{"a":1.10,"b":1e3,"c":"007","d":"+4712345678","e":0.12345678901234567890,"f":"2024-01-01","g":"no","h":-0}'
    assert said(mock, "hi") == sent
    mock.load('{"rules": [{"reply": {"json": [1.10]}}]}\n', first=True)
    assert said(mock, "hi") == "[1.10]"


def test_a_hash_that_may_be_text_or_a_comment_draws_a_warning(mock):
    with pytest.warns(UserWarning, match="script:2: `# to go on` is read as a comment"):
        mock.load("rules:\n  - reply: Press # to go on\n    times: 1 #once\n    name: phone #mine\n")
    mock.load("rules:\n  - reply: C# it is  #a comment\n")
    assert [said(mock, "a"), said(mock, "b")] == ["Press", "C# it is"]


@pytest.mark.parametrize("comment", ["#why", "#2 tries", "# why"])
@pytest.mark.parametrize(
    "rule",
    [
        *("reply: 42", "reply: no", "reply: true", "error: offline", "error: 429", "reply: 'a'"),
        *(
            "reply: a\n    name: mine",
            "reply: a\n    faults:\n      - chat-no-done",
            "reply:\n      calls:\n        - f",
        ),
        *("reply:\n      text: a\n      finish: length", "reply:\n      json:\n        type: cat"),
        *(f"reply: a\n    when:\n      {test}" for test in ("api: chat", "model: gpt-5", "tools: [f]", "user: [a]")),
        "reply: a\n    when:\n      model:\n        contains: gpt",
    ],
)
def test_a_comment_after_a_number_a_name_or_a_list_is_a_comment(rule, comment):
    commented = loading.from_text("script", f"rules:\n  - {rule} {comment}\n")
    assert commented.script == loading.from_text("script", f"rules:\n  - {rule}\n").script


VERSION_1 = Path(__file__).parent / "version_1"  # written by release 0.1.0: its recorder, and its console's export


def test_a_script_of_version_1_answers_as_it_did(mock):
    mock.load(VERSION_1 / "exported.yaml")
    assert ask(mock, "chat", "no", tools=[WEATHER]).calls == [("get_weather", {"city": "1.10", "days": 1.5})]


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_a_recording_of_version_1_replays_and_takes_new_rules(vendors, canned, recording, api):
    def conversation():
        options = {"tools": [WEATHER], "system": "Be brief."}
        return [
            ask(vendors, api, "Weather?", **options).calls,
            ask(vendors, api, "Weather?", ({}, "rain"), stream=True, **options).text,
            ask(vendors, api, "one", "a", "two").text,
        ]

    recording.write_bytes(old := (VERSION_1 / "recording.yaml").read_bytes())
    vendors.record(recording, canned.url)
    expected = [[("get_weather", {"city": "Ås"})], "It is: rain\n\n# Done 😀", "Order #12 & 1.10"]
    assert conversation() == expected
    assert openai_for(vendors).embeddings.create(model="m", input="a").data
    assert (canned.received, recording.read_bytes()) == ([], old)
    canned.sends(completion("new"))
    post(vendors, "Something new?")
    assert recording.read_bytes().startswith(old.replace(b"version: 1", b"version: 2"))
    assert (conversation(), said(vendors, "Something new?"), len(canned.received)) == (expected, "new", 1)


def test_a_programs_null_is_left_out_and_its_whole_float_is_a_count(mock, tmp_path):
    rule = {"times": 1.0, "reply": {"text": None, "calls": ["get_weather"]}}
    (tmp_path / "s.json").write_text(json.dumps({"rules": [rule]}))
    mock.load(tmp_path / "s.json")
    assert ask(mock, "chat", "hi", tools=[WEATHER]).text == "" and mock.rules[0].used_up


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("```yaml\nrules: []\n```\n", "a line starts with ```"),
        ('{\n  // why\n  "seed": 1,\n  "rules": []\n}', "a line starts with //"),
        ("seed: 2.5\n", "got `float`"),
    ],
)
def test_a_pasting_error_is_named(mock, script, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        mock.load(script)


def test_json_text_takes_what_a_json_file_takes(tmp_path):
    text = '{"rules": [{"when": null, "delay": 0.10, "reply": {"embedding": [0.00001234, 1e-7]}}]}'
    (tmp_path / "s.json").write_text(text)
    script = loading.from_text("script", text).script
    assert script == loading.from_file(tmp_path / "s.json").script
    assert (script.rules[0].delay, script.rules[0].reply.embedding) == (0.1, [0.00001234, 1e-7])
    with pytest.raises(InputError, match=r"rules\[1\]\.times"):
        loading.from_text("script", '{"rules": [{"delay": 0.10}, {"reply": "a", "times": 0}]}')
