"""The words and counts that every renderer shares."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wetcheck.results import CaseResult, Outcome, Results, Verdict

# The most severe first.
OUTCOMES: tuple[Outcome, ...] = ("fail", "error", "warn", "blocked", "inconclusive", "unsupported", "skipped", "pass")
VERDICTS: dict[Verdict, str] = {"conforms": "Conforms", "fails": "Does not conform", "unjudged": "Could not judge"}


class NotMeasured(NamedTuple):
    name: str
    command: str  # that would measure it


def title(results: Results) -> str:
    """A run against a persona gets a title that nobody can mistake for the real provider's."""
    target = results.target
    if target.embedded:
        return f"Reference server ({target.profile} persona)"
    return f"{target.name} (recorded)" if target.recorded and "recorded" not in target.name.lower() else target.name


def scope(results: Results) -> str:
    """Empty, unless the run left out so much that it cannot say "conforms"."""
    if not results.complete:
        return "partial run"
    return "refusals only" if results.target.operator in ("none", "offline") else ""


def is_stale(results: Results) -> bool:
    return any(reason.startswith("stale baseline") for reason in results.reasons)


def headline(results: Results) -> str:
    words = VERDICTS[results.verdict]
    if results.verdict == "fails" and is_stale(results) and not any(map(is_new_failure, results.cases)):
        words = "The baseline is stale"
    if results.verdict == "unjudged" or not scope(results):
        return words
    if results.verdict == "fails":
        return f"{words} ({scope(results)})"
    return f"{scope(results).capitalize()}: no {'new ' if known_failures(results) else ''}failure"


def who_answered(results: Results) -> str:
    target = results.target
    if target.recorded:
        return "the provider, in recordings"
    known = {
        "": "whoever the traffic reached",
        "control": "a script",
        "model": f"the model {target.model}".strip(),
        "human": "a person",
        "none": "nobody",
        "offline": "nobody",
    }
    is_persona = target.embedded and target.operator == "model"
    return "a script" if is_persona else known.get(target.operator, f"a script ({target.operator})")


def is_known_failure(case: CaseResult) -> bool:
    """Whether the case fails only in ways that the baseline lists."""
    excuses = {finding.excused for finding in case.findings if finding.excused or finding.level == "must"}
    return "baseline" in excuses and None not in excuses


def is_new_failure(case: CaseResult) -> bool:
    return case.outcome == "fail" and not is_known_failure(case)


def known_failures(results: Results) -> int:
    return sum(map(is_known_failure, results.cases))


def caveats(results: Results) -> list[str]:
    """What a reader must know before trusting the verdict."""
    lines = list(results.reasons)
    if not results.complete:
        lines.append(f"The run is partial: {results.selection}" if results.selection else "The run is incomplete.")
    if known := known_failures(results):
        lines.append(f"The baseline excuses {plural(known, 'known failure')}.")
    if results.target.embedded:
        lines.append("This is wetcheck's own server playing a persona. It is no measurement of a provider.")
    if results.target.recorded:
        lines.append(f"We did not measure the provider. These are recordings by {results.target.recorded}.")
    return lines


def titles(runs: Sequence[Results]) -> list[str]:
    """A distinct title for each run. Runs of one target are told apart by their versions, then by their start."""
    names = [title(run) for run in runs]
    for name in set(names):
        same = [index for index, other in enumerate(names) if other == name]
        if len(same) > 1:
            for index, detail in zip(same, _differences([runs[index] for index in same]), strict=True):
                names[index] = f"{name}, {detail}"
    return names


def _differences(runs: Sequence[Results]) -> list[str]:
    facts = [{**run.versions, "model": run.target.model, "operator": run.target.operator} for run in runs]
    differing = {key for fact in facts for key in fact if any(other.get(key) != fact[key] for other in facts)}
    by_facts = [", ".join(f"{key} {fact[key]}" for key in fact if key in differing) for fact in facts]
    for details in by_facts, [run.started for run in runs]:
        if all(details) and len(set(details)) == len(runs):
            return details
    return [f"run {number}" for number in range(1, len(runs) + 1)]


def tally(cases: Iterable[CaseResult]) -> dict[Outcome, int]:
    counts = Counter(case.outcome for case in cases)
    return {outcome: counts[outcome] for outcome in OUTCOMES if counts[outcome]}


def tally_words(cases: Iterable[CaseResult]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in tally(cases).items()) or "no cases"


def by_topic(cases: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    topics: dict[str, list[CaseResult]] = {}
    for case in cases:
        topics.setdefault(case.topic, []).append(case)
    return topics


def tokens_used(results: Results) -> str:
    """A sentence, or nothing if the target counted no tokens."""
    counted = [case.tokens for case in results.cases if case.tokens]
    return (
        f"The run used {sum(counted):,} tokens, in the {plural(len(counted), 'case')} that reported usage."
        if counted
        else ""
    )


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"
