"""A generator that is wrong about its own example would blame a sound server."""

import jsonschema
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wetcheck.catalog.language import ScenarioFile
from wetcheck.fuzz import machine, schemas, writing
from wetcheck.fuzz.machine import Move
from wetcheck.fuzz.texts import is_literal, texts
from wetcheck_io import yamlfile

quick = settings(max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)


@quick
@given(st.booleans().flatmap(schemas.objects))
def test_an_independent_validator_agrees_on_what_fits_and_breaks(sample):
    validator = jsonschema.Draft202012Validator(sample.schema)
    assert validator.is_valid(sample.fits)
    assert [value for value in sample.breaks if validator.is_valid(value)] == []


@quick
@given(texts(), st.floats(allow_nan=False, allow_infinity=False) | st.integers())
def test_a_written_scenario_reads_back_the_same(text, number):
    values = {text: [text, number, None, True], "<<": ["1e5", "nULL", "True", "~", "", "0o7", "2024-01-01", "no"]}
    written = writing.as_file({"id": "a", "covers": ["b"], "send": {"body": values}})
    assert written.isascii()
    assert yamlfile.Document("a.yaml", written, ScenarioFile).value.scenarios[0].send.body == values


def test_text_that_a_scenario_would_replace_is_not_generated():
    assert not is_literal("my {key}")
    assert is_literal('{"key": 1}')


def test_the_machine_remembers_only_requests_that_were_answered():
    walk = machine.scenario(
        [
            Move("offline", "text", 1),
            Move("one-slot", "text", 1),
            Move("full", "text", 1),
            Move("full", "text", 1, other_body=True),
            Move("full", "text", 2),
        ]
    )
    rounds = [walk, *walk["then"]]
    assert [each.get("given") for each in rounds] == ["offline", "one-slot", "full", None, None]
    assert [each.get("expect", {}).get("status") for each in rounds] == [503, None, 200, 409, 429]
    assert rounds[2]["expect"]["text"] == rounds[1]["operator"][0]["text"]
