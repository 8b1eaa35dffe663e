"""YAML as people type and paste it is read as meant, or refused with the cause."""

import pytest

from wetcheck_io.errors import InputError
from wetcheck_io.yamlfile import Document
from wetcheck_server.script.format import Script


def rule(text):
    return Document("script.yaml", f"rules:\n  - {text}\n", Script).value.rules[0]


def test_a_quoted_number_is_a_number_only_where_text_is_not_allowed():
    read = rule("""{error: "429", delay: '0.5', name: "7", reply: {json: {zip: "12345"}}}""")
    assert (read.error, read.delay, read.name, read.reply.json) == (429, 0.5, "7", {"zip": "12345"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("reply: {json: {greeting: Hello, world}}", "`world` has no value; .* holds a comma"),
        ("reply: {json: {value:21}}", "`value:21` has no value; put a space after each colon"),
        ("reply:\xa0hello", "no-break space"),
        ("delay: 1\n    reply:\xa0hello", "no-break space"),
        ("reply:\n      json:\n        a:\n        \xa0\xa0b: 1", "no-break space"),
    ],
)
def test_what_yaml_would_misread_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        rule(text)


def test_a_no_break_space_in_text_is_kept():
    assert rule("reply: Prix\xa0:\xa010\xa0€").reply == "Prix\xa0:\xa010\xa0€"
