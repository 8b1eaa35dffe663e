"""Each property finds a bug that is planted in the server, shrinks it, and keeps it as a scenario."""

import asyncio
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import Phase

from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck_server.hooks import Fault
from wetcheck_server.rules import arguments, conversation, schema


@pytest.fixture
def unshrunk(monkeypatch):
    """Shrinking takes most of the time, and the other tests show that it works."""
    monkeypatch.setattr("wetcheck.fuzz.search.PHASES", [Phase.generate])


def kept(name):
    return Path("wetcheck-results", f"fuzz-{name}-1.yaml")


def found(fuzz, server, name, requirement, *flags):
    result = fuzz(*(flags or server.controlled), "--only", name, "--examples=2000")
    assert result.status == 1, result.output
    assert f"{requirement} (must)" in result.output
    return yaml.safe_load(kept(name).read_text())["scenarios"][0]


async def outcomes(server, path):
    settings = server.settings
    options = Options(server.url, settings.keys[0].key, control_token=settings.control_token, scenarios=(str(path),))
    return [case.outcome for case in (await results_of(options, path.stem)).cases]


def test_a_keyword_that_is_overlooked_under_items(fuzz, server, monkeypatch):
    check = schema.check_keyword
    with monkeypatch.context() as bug:
        bug.setattr(schema, "check_keyword", lambda keyword, where: "/items" in where or check(keyword, where))
        scenario = found(fuzz, server, "schemas", "wetware.schema.rejected")
        assert asyncio.run(outcomes(server, kept("schemas"))) == ["pass", "fail"]
    properties = scenario["refuse"]["outside"]["tools"][0]["parameters"]["properties"]
    assert {"type": "array", "items": {"type": "boolean", "pattern": "^a"}} in properties.values()


def test_a_character_that_is_lost_and_the_kept_scenario_once_it_is_fixed(fuzz, server):
    class DropsEmoji(Fault):
        def transform(self, visit, wire):
            wire.frames[:] = [frame.replace("🙂".encode(), b"") for frame in wire.frames]
            return wire

    server.faults.append(DropsEmoji())
    scenario = found(fuzz, server, "unicode", "operator.reply-delivered")
    assert scenario["operator"] == [{"text": "🙂"}]
    assert asyncio.run(outcomes(server, kept("unicode"))) == ["fail"]
    server.faults.clear()
    assert asyncio.run(outcomes(server, kept("unicode"))) == ["pass"]


def test_a_bound_that_is_not_enforced(fuzz, server, monkeypatch):
    check = arguments.first_mismatch
    monkeypatch.setattr(
        arguments, "first_mismatch", lambda text, value: check(text.replace(b'"maxProperties"', b'"ignored"'), value)
    )
    scenario = found(fuzz, server, "arguments", "wetware.arguments.schema")
    assert scenario["send"]["tools"][0]["parameters"] == {"type": "object", "properties": {}, "maxProperties": 0}


def test_results_that_must_come_in_the_order_of_their_calls(fuzz, server, monkeypatch, unshrunk):
    def in_order(turn):
        calls = [call.id for message in turn.messages for call in message.calls]
        if calls != [message.call_id for message in turn.messages if message.call_id]:
            conversation.check_calls_have_results(calls, "messages")

    monkeypatch.setattr(conversation, "check_prompt_size", in_order)
    scenario = found(fuzz, server, "histories", "tools.round-trip")
    answered = [entry["call_id"] for entry in scenario["send"]["history"] if "result" in entry]
    assert answered != sorted(answered)


def test_a_replay_that_is_forgotten_after_another_request(fuzz, server, monkeypatch, tmp_path, unshrunk):
    recall, slots = server.history.recall, [None]

    def only_the_last(slot):
        slots.append(slot)
        return recall(slot) if slots[-2] == slot else None

    monkeypatch.setattr(server.history, "recall", only_the_last)
    monkeypatch.setattr("wetcheck.play.player._SETTLE_SECONDS", 0)
    profile = tmp_path / "ours.yaml"
    profile.write_text("extends: wetware\nlevels: {wetware.replay.*: must}")
    result = fuzz(*server.controlled, f"--profile={profile}", "--only=availability", "--examples=2000")
    assert result.status == 1
    walk = yaml.safe_load(kept("availability").read_text())["scenarios"][0]
    assert {"{marker}-1", "{marker}-2"} <= {
        each["send"]["headers"]["idempotency-key"] for each in [walk, *walk["then"]]
    }
    assert "wetware.replay." in result.output


def test_a_crash_on_a_field_that_no_scenario_sends(fuzz, server, monkeypatch, unshrunk):
    def crashes(turn):
        if b'"service_tier"' in turn.body:
            raise KeyError("service_tier")

    monkeypatch.setattr(conversation, "check_prompt_size", crashes)
    scenario = found(fuzz, server, "openapi", "errors.no-5xx", *server.flags, "--operator=model")
    assert "service_tier" in scenario["send"]["raw"]


def test_a_reply_that_does_not_fit_the_openapi_document(fuzz, server, tmp_path):
    class NoDate(Fault):
        def transform(self, visit, wire):
            wire.frames[:] = [re.sub(rb'"created":\d+', b'"created":-1', frame) for frame in wire.frames]
            return wire

    server.faults.append(NoDate())
    profile = tmp_path / "ours.yaml"
    profile.write_text("extends: wetware\nlevels: {wetware.openapi: must}")
    result = fuzz(*server.flags, "--operator=none", f"--profile={profile}", "--only=openapi")
    assert result.status == 1
    assert 'the body/data/0/created\n    required  a value that fits {"minimum": 0}\n    got       -1' in result.output
