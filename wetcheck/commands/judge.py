"""`wetcheck judge`: the judge, on traffic that was captured elsewhere."""

import sys
from pathlib import Path

import click

from wetcheck import run_options


@click.command(
    params=run_options.parameters(only=("profile", "out")),
    epilog="Exit status: 0 conforms; 1 a must is broken; 2 wrong usage; 3 nothing could be judged.",
)
@click.argument("file", metavar="FILE.har", type=click.Path(path_type=Path))
def command(file: Path, **values: str | None) -> None:
    """Judge the traffic in a HAR file. Nothing is sent."""
    from conformance import capture, results
    from conformance.catalog import profile
    from conformance.report import terminal
    from conformance.running import verdict

    options = run_options.options_from(values)
    outcome = capture.judge_file(file, profile.load(options.profile))
    verdict.make_room(Path(options.out))
    verdict.save(outcome, Path(options.out))
    terminal.show(outcome)
    sys.exit(results.EXIT_STATUS[outcome.verdict])
