"""Which row of a report's table "what works" a case belongs to."""

from wetcheck.catalog.scenarios import Scenario
from wetcheck.judge.judgement import Judgement
from wetcheck.results import Capability

_STREAMED: dict[Capability, Capability] = {"text": "streaming", "tools": "streamed-tools"}


def of_case(scenario: Scenario, stream: bool) -> Capability:
    capability = scenario.capability or _usual(scenario)
    return _STREAMED.get(capability, capability) if stream else capability


def of_exchange(judgement: Judgement) -> Capability:
    """For traffic that no scenario sent, the reply shows what was done."""
    reply = judgement.reply
    if reply.error:
        return "errors"
    if len(reply.calls) > 1:
        return "parallel-tools"
    capability: Capability = "tools" if reply.calls else "thinking" if reply.thinking else "text"
    return _STREAMED.get(capability, capability) if judgement.streamed else capability


def is_incidental(scenario: Scenario) -> bool:
    """Whether it can pass although its capability does not work: it is about tools, and needs no call."""
    capability = of_case(scenario, stream=False)
    most_calls = max((_calls(each.calls) for round_ in scenario.rounds for each in round_.submissions), default=0)
    return most_calls < {"tools": 1, "streamed-tools": 1, "forced-choice": 1, "parallel-tools": 2}.get(capability, 0)


def _calls(calls: object) -> int:
    """A list that `$make` builds is long."""
    return len(calls) if isinstance(calls, list) else 2 if calls else 0


def _usual(scenario: Scenario) -> Capability:
    if any(scenario.rounds[0].fails(api) for api in scenario.apis):
        return "errors"
    return "tools" if any(round_.send.get("tools") for round_ in scenario.rounds) else "text"
