"""`wetcheck fuzz`: generated scenarios, played on any target."""

import random
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wetcheck.planning import click_options
from wetcheck_io.errors import InputError
from wetcheck_io.printable import one_line

if TYPE_CHECKING:
    from wetcheck.fuzz.search import PropertyResult

PROPERTIES = ("unicode", "schemas", "arguments", "histories", "availability", "openapi")
_RUN_OPTIONS = (
    "base_url",
    "api_key",
    "header",
    "model",
    "profile",
    "operator",
    "control_url",
    "control_token",
    "out",
    "timeout",
)


@click.command(
    params=click_options.parameters(_RUN_OPTIONS),
    epilog="Exit status: 0 nothing was found; 1 an example fails; 2 wrong usage; 3 could not judge.",
)
@click.option(
    "--only", multiple=True, type=click.Choice(PROPERTIES, case_sensitive=False), help="Only this property. Repeatable."
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Gives the same examples again. Default: a new one.")
@click.option(
    "--examples", type=click.IntRange(1), default=100, metavar="N", help="The most for each property. Default: 100."
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, 86400, min_open=True),
    default=20,
    metavar="SECONDS",
    help="At most so long a property, and as long again to shrink a failure. Default: 20.",
)
def command(only: tuple[str, ...], seed: int | None, examples: int, seconds: float, **values: Any) -> None:
    """Try generated requests on a server."""
    if not (find_spec("hypothesis") and find_spec("schemathesis")):
        raise InputError("fuzzing needs Hypothesis and Schemathesis: pip install 'wetcheck[fuzz]'")
    from hypothesis.configuration import set_hypothesis_home_dir

    from wetcheck.fuzz import campaign
    from wetcheck.fuzz.search import Bounds
    from wetcheck.planning.plan import Plan
    from wetcheck.report.summary import VERDICTS
    from wetcheck.report.terminal import say
    from wetcheck.results import EXIT_STATUS
    from wetcheck.session.outputs import prepare_folder
    from wetcheck_server import openapi

    plan = Plan(click_options.options_from(values))
    prepare_folder(Path(plan.options.out))
    bounds = Bounds(random.randrange(10**6) if seed is None else seed, examples, seconds)
    say(f"Seed {bounds.seed}")
    results = []
    # Hypothesis would leave its caches in the working folder.
    set_hypothesis_home_dir(Path(plan.options.out, ".cache", "hypothesis"))
    document = openapi.document([plan.options.model or plan.profile.model])
    try:
        for found in campaign.run(plan, only or PROPERTIES, bounds, document, say):
            results.append(found)
            _show(found)
        verdict, reason = campaign.verdict(plan, results)
    except KeyboardInterrupt:
        verdict, reason = "unjudged", "interrupted"
    say(f"{VERDICTS[verdict]}{f': {one_line(reason, 600)}' if reason else '.'}")
    sys.exit(EXIT_STATUS[verdict])


def _show(found: "PropertyResult") -> None:
    from wetcheck.report.summary import plural
    from wetcheck.report.terminal import explained, say

    if found.skipped:
        say(f"{found.name:<13}skipped: {one_line(found.skipped)}")
    elif found.examples:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in found.outcomes.most_common())
        say(f"{found.name:<13}{plural(found.examples, 'example')}: {outcomes}")
    if found.case:
        say(f"\n{explained(found.case)}\n  kept as a scenario: {found.rerun}\n")
    elif found.warning:
        say(f"\n{explained(found.warning)}\n")
