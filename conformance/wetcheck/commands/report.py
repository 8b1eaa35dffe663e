"""`wetcheck report`."""

import os
import sys
from pathlib import Path

import click

from wetcheck_io.errors import InputError
from wetcheck_io.files import replace_file

FILE_NAMES = {
    "html": "report.html",
    "markdown": "report.md",
    "badge": "badge.svg",
    "junit": "junit.xml",
    "portability": "portability.md",
}
SUFFIXES = {".md": "markdown", ".markdown": "markdown", ".svg": "badge", ".xml": "junit", ".html": "html"}


@click.command()
@click.argument("paths", metavar="RESULTS...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(list(FILE_NAMES), case_sensitive=False),
    help="Default: by the suffix of --out; else html, or markdown with --diff.",
)
@click.option(
    "--out",
    "place",
    type=click.Path(),
    help="A file, or a folder if it exists or ends in a slash. "
    "Default: standard output; report.html rather than HTML in a terminal.",
)
@click.option("--diff", is_flag=True, help="Show what changed between two results, OLD then NEW.")
@click.option(
    "--not-measured",
    "absent",
    metavar="NAME=COMMAND",
    multiple=True,
    help="List a provider that has no results, with the command that would measure it.",
)
def command(paths: tuple[Path, ...], form: str | None, place: str | None, diff: bool, absent: tuple[str, ...]) -> None:
    """Render RESULTS, each a results.json or its folder. Several make a matrix."""
    from wetcheck.session import outputs

    out = None if place is None else Path(place)
    is_folder = place is not None and (place.endswith(("/", os.sep)) or Path(place).is_dir())
    form = form or SUFFIXES.get(out.suffix.lower() if out and not is_folder else "", "markdown" if diff else "html")
    if out is None and form == "html" and sys.stdout.isatty():
        out, is_folder = Path(), True
    if out is not None and is_folder:
        out /= FILE_NAMES[form]
    rendered = _render(paths, form, diff, absent).encode()
    if out is None:
        click.echo(rendered, nl=False)
        return
    try:
        outputs.check_replaceable(out, outputs.REPORT_KINDS[form])
        out.parent.mkdir(parents=True, exist_ok=True)
        replace_file(out, rendered)
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from None
    click.echo(f"Wrote {out}", err=True)


def _render(paths: tuple[Path, ...], form: str, diff: bool, absent: tuple[str, ...]) -> str:
    from wetcheck.outcome import stored
    from wetcheck.report import badge, difference, html, junit, markdown, portability
    from wetcheck.report.summary import NotMeasured

    not_measured = [NotMeasured(*map(str.strip, entry.partition("=")[::2])) for entry in absent]
    if not all(map(all, not_measured)):
        raise InputError('--not-measured takes NAME=COMMAND, such as "Groq=wetcheck run --profile groq ..."')
    if diff and (len(paths) != 2 or form not in ("markdown", "html") or absent):
        raise InputError("--diff takes two results, OLD then NEW, and writes markdown or html")
    if form in ("badge", "junit") and len(paths) + len(absent) != 1:
        raise InputError(f"--format {form} shows one run, so give one results file and no --not-measured")
    runs = [stored.read(path) for path in paths]
    if form == "html":
        return html.render(runs, not_measured, only_changes=diff)
    if diff:
        return difference.render(*runs)
    if form in ("badge", "junit"):
        return (badge.render if form == "badge" else junit.render)(runs[0])
    return (markdown.render if form == "markdown" else portability.render)(runs, not_measured)
