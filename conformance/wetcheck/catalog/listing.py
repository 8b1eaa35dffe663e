"""The catalog as text, for `wetcheck list` and `wetcheck explain`."""

from collections.abc import Iterable

from wetcheck.catalog import harmed_clients
from wetcheck.catalog import profile as profile_files
from wetcheck.catalog.cases import Case
from wetcheck.catalog.files import Catalog
from wetcheck.catalog.profile import Profile
from wetcheck.results import HARM_MEANINGS
from wetcheck_io.errors import InputError
from wetcheck_io.printable import columns, printable
from wetcheck_io.yamlfile import suggestion

_LEVELS = {
    "must": "breaking it fails the run",
    "should": "breaking it gives a warning, or only a note if the harm is cosmetic",
    "assumed": "the source is silent and we chose, so it fails only our own server",
}
_CHECKERS = {
    "judge": "The judge checks it on every exchange.",
    "harness": "The harness checks it in every case.",
    "fuzz": "`wetcheck fuzz` checks it on generated requests.",
}


def profiles() -> str:
    loaded = map(profile_files.load, profile_files.names())
    return columns((profile.name, profile.title, ", ".join(served(profile))) for profile in loaded)


def served(profile: Profile) -> list[str]:
    """A profile also names the APIs that its provider says it lacks, so that they are tried."""
    return [api for api in profile.apis if not profile.gap(f"endpoint.{api}")]


def requirements(catalog: Catalog, profile: Profile) -> str:
    return columns(
        (name, "unsupported" if profile.gap(name) else level, entry.requirement.text)
        for name, entry in sorted(catalog.ledger.items())
        if (level := profile.level(entry, entry.requirement.harm))
    )


def scenarios(chosen: Iterable[Case]) -> str:
    scenarios = dict.fromkeys(case.scenario for case in chosen)
    return columns((scenario.id, scenario.location, ", ".join(scenario.covers)) for scenario in scenarios)


def cases(chosen: Iterable[Case]) -> str:
    return columns((case.id, case.scenario.location) for case in chosen)


def explanation(name: str, catalog: Catalog, profile: Profile) -> str:
    name = name if name in catalog.ledger else name.strip().lower()
    if name not in catalog.ledger:
        raise InputError(f"no requirement named `{name}`{suggestion(name, catalog.ledger)}")
    entry, gap = catalog.ledger[name], profile.gap(name)
    requirement, harm = entry.requirement, entry.requirement.harm or "breaks"
    level = profile.level(entry, harm)
    lines = [name, f"  {requirement.text}", "", f"Source: {requirement.source}"]
    lines.append(f"Level: {level}; {_LEVELS[level]}." if level else f"The profile {profile.name} does not require it.")
    lines.append(f"Harm: {harm}. {requirement.effect or HARM_MEANINGS[harm]}")
    lines += [f"  At {', '.join(fields)} it is: {other}." for other, fields in requirement.harm_at.items()]
    for cause, clients in harmed_clients.by_requirement(name).items():
        lines.append(f"  Measured: {cause.partition(' ')[2]} breaks {', '.join(clients)}.")
    lines += [f"Unsupported by {profile.title}: {gap.text} ({gap.source}; {gap.basis})"] if gap else []
    lines += [f"No caller can observe it: {requirement.unobservable}"] if requirement.unobservable else []
    lines += [f"Tested on the reference server by {requirement.test}"] if requirement.test else []
    lines += [_CHECKERS[requirement.by]] if requirement.by in _CHECKERS else []
    tried = [
        (f"  {scenario.id}", scenario.location) for scenario in catalog.scenarios.values() if name in scenario.tries
    ]
    return printable("\n".join(lines + (["", "Scenarios:", columns(tried)] if tried else [])))
