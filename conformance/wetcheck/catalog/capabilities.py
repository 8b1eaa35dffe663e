"""Which row of a report's table "what works" a case belongs to."""

from wetcheck.catalog.scenarios import Scenario
from wetcheck.results import Capability

_STREAMED: dict[Capability, Capability] = {"text": "streaming", "tools": "streamed-tools"}


def of_case(scenario: Scenario, stream: bool) -> Capability:
    capability = scenario.capability or _usual(scenario)
    return _STREAMED.get(capability, capability) if stream else capability


def _usual(scenario: Scenario) -> Capability:
    if any(scenario.rounds[0].fails(api) for api in scenario.apis):
        return "errors"
    return "tools" if any(round_.send.get("tools") for round_ in scenario.rounds) else "text"
