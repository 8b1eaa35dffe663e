"""`wetcheck judge`: the judge, on traffic that was captured elsewhere."""

import sys
from pathlib import Path

import click

from wetcheck.planning import click_options


@click.command(
    params=click_options.parameters(only=("profile", "out")),
    epilog="Exit status: 0 conforms; 1 a must is broken; 2 wrong usage; 3 nothing could be judged.",
)
@click.argument("file", metavar="FILE.har", type=click.Path(path_type=Path))
def command(file: Path, **values: str | None) -> None:
    """Judge the traffic in a HAR file. Nothing is sent."""
    from wetcheck import capture, results
    from wetcheck.catalog import profile
    from wetcheck.report import terminal
    from wetcheck.session import outputs

    options = click_options.options_from(values)
    outcome = capture.judge_file(file, profile.load(options.profile_name))
    outputs.RunFiles(Path(options.out)).save(outcome)
    terminal.show(outcome, options.out)
    sys.exit(results.EXIT_STATUS[outcome.verdict])
