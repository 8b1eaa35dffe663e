"""Expands the clients' jobs into cases."""

from collections.abc import Collection
from functools import cache

from wetcheck.catalog import jobs, ledger
from wetcheck.catalog.cases import Case
from wetcheck.catalog.clients import CLIENTS
from wetcheck.catalog.language import ScenarioEntry
from wetcheck.catalog.profile import Profile
from wetcheck.catalog.scenarios import Round, Scenario

_COVERS = ["client.served", "client.reads-reply", "client.agrees"]


def expand(names: Collection[str], profile: Profile, apis: Collection[str] = ()) -> list[Case]:
    """A job is left out if it uses what the profile does not promise."""

    def is_promised(requirement: str) -> bool:
        return not requirement or bool(profile.level(ledger.bundled()[requirement]) and not profile.gap(requirement))

    return [
        case
        for case in (every() if names else [])
        if case.via in names and (not apis or case.api in apis) and case.api in profile.apis
        if case.scenario.job and is_promised(case.scenario.job.needs)
    ]


@cache
def every() -> list[Case]:
    document = jobs.bundled()
    scenarios = [_scenario(job, document.line("jobs", index)) for index, job in enumerate(document.value.jobs)]
    return [
        Case(scenario, api, scenario.entry.stream is True or client.is_agent, name)
        for name, client in CLIENTS.items()
        for api in client.apis
        for scenario in scenarios
    ]


def _scenario(job: jobs.JobEntry, line: int) -> Scenario:
    """Its rounds say only how many requests to expect. The client writes the real ones."""
    rounds = [Round({"user": text}, None, []) for text in (job.user, job.again or job.tool_result) if text]
    entry, location = ScenarioEntry(id=job.id, covers=_COVERS, stream=job.stream), f"scenarios/clients/jobs.yaml:{line}"
    return Scenario(
        f"clients/{job.id}", entry, jobs.PATH, location, line, _COVERS, entry.apis, rounds, capability="client", job=job
    )
