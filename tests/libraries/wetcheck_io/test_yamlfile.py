from typing import Any, Literal

import pytest
from msgspec import Struct

from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError


class Rule(Struct):
    reply: str | dict[str, Any] = ""
    delay: float = 0
    loud: bool = False
    api: Literal["chat", "messages"] = "chat"
    version: Literal[1] = 1
    limits: dict[Literal["a", "b", "c"], int] = {}


def load(source):
    return yamlfile.Document("rules.yaml", source, list[Rule]).value


@pytest.mark.parametrize("typed", ["no", "2024-01-01", "1.10", "true", "null", "007", "1e3", "12:30"])
def test_text_is_what_was_typed(typed):
    assert load(f"- reply: {typed}") == [Rule(typed)]


def test_free_values_are_read_as_json_would():
    (rule,) = load("- reply: {a: no, b: 1.5, c: null, d: 007, e: 2024-01-01, f: true, g: '1'}")
    assert rule.reply == {"a": "no", "b": 1.5, "c": None, "d": "007", "e": "2024-01-01", "f": True, "g": "1"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    source = "---\r\n\r\n- Reply: é\r\n  LOUD: Yes\r\n  api: Messages\r\n\r\n".encode(encoding)
    assert load(source) == [Rule("é", loud=True, api="messages")]


def test_anchors_and_merges_work():
    assert load("- &first {reply: a, delay: 1}\n- {<<: *first, reply: b}") == [Rule("a", 1), Rule("b", 1)]


BOMB = "- reply:\n    a0: &a0 [x]\n" + "".join(f"    a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("- reply: a\n- replly: b", "rules.yaml:2: unknown key `replly`; did you mean `reply`?"),
        ("- reply: a\n  reply: b", "rules.yaml:2: the key `reply` stands twice"),
        ("- reply: a\n  Reply: b", "rules.yaml:2: the key `reply` stands twice"),
        ("- reply: a\n\n  delay: soon", "rules.yaml:3: `delay`: Expected `float`, got `str`"),
        ("- version: 1\n- version: 2", "rules.yaml:2: this wetcheck reads version 1; version 2 needs another"),
        ("- limits:\n    a: 1\n    b: 1 MiB\n    c: 2", "rules.yaml:3: `b`: Expected `int`, got `str`"),
        ("- limits:\n    a: 1\n    d: 1", "rules.yaml:3: `d` is not one of: a, b, c"),
        ("- api: grpc", "rules.yaml:1: `grpc` is not one of: chat, messages"),
        ("- reply: a\n\tdelay: 1", "rules.yaml:2: not valid YAML"),
        ("- reply: {{ user }}", "quote a value that starts with {{"),
        ("- reply: !!python/name:os.system", "is not supported"),
        ("- reply: *nowhere", "no anchor named &nowhere"),
        ("- {}\n---\n- {}", "rules.yaml:3: a second YAML document"),
        ("# nothing", "the file is empty"),
        ("- reply: é".encode("cp1252"), "not UTF-8 text"),
        ("[" * 300 + "]" * 300, "nested more than 200 deep"),
        (BOMB, "more than 5,000,000 values"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_its_line_and_cause(source, message):
    with pytest.raises(InputError) as raised:
        load(source)
    assert message in str(raised.value)
