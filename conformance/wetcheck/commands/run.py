"""`wetcheck run`: a thin front for pytest."""

import gc
import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from wetcheck.planning import click_options
from wetcheck.planning.options import SPECS
from wetcheck_io.errors import InputError
from wetcheck_io.printable import printable

# Each of these would cost time for every case, or for the whole heap at the end.
_UNUSED_PLUGINS = (
    *("terminal", "logging", "warnings", "faulthandler", "doctest", "unittest"),
    *("unraisableexception", "threadexception", "setuponly", "setupplan", "subtests"),
    *("assertion", "capture", "junitxml", "legacypath", "monkeypatch", "pastebin", "recwarn", "tmpdir"),
)


@click.command(
    params=click_options.parameters(),
    epilog="Each option above -k can also be set in the environment: --base-url as WETCHECK_BASE_URL. "
    "Exit status: 0 conforms; 1 a must is broken or the baseline is stale; 2 wrong usage; 3 could not judge.",
)
@click.option(
    "-k", "keyword", metavar="EXPRESSION", help="Only the cases whose id or requirement matches, as in pytest."
)
@click.option(
    "-m", "marks", metavar="EXPRESSION", help="Only the cases with these marks, such as 'stream and not refusal'."
)
@click.option("-x", "exit_first", is_flag=True, help="Stop at the first failure.")
@click.option("--lf", "last_failed", is_flag=True, help="Only the cases that failed in the last run with this --out.")
@click.option("--junitxml", metavar="FILE", help="Also write the JUnit report there.")
@click.option("-n", "workers", metavar="N", help="Use so many processes (needs pytest-xdist).")
def command(
    keyword: str | None,
    marks: str | None,
    exit_first: bool,
    last_failed: bool,
    junitxml: str | None,
    workers: str | None,
    **values: Any,
) -> None:
    """Judge a server against the catalog."""
    # A run makes many objects that last, the SDKs' types above all, and little garbage.
    gc.set_threshold(200_000, 50, 100)
    import pytest

    from wetcheck.planning.plan import Plan
    from wetcheck.plugin.harness import Harness
    from wetcheck.plugin.items import CallOnly
    from wetcheck.report import terminal
    from wetcheck.report.progress import Progress

    harness = Harness(Plan(click_options.options_from(values)), Path(junitxml) if junitxml else None)
    options = harness.plan.options
    # The user's own pytest settings, plugins and conftest files have no part in this run.
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    arguments = ["-c", os.devnull, "--rootdir=.", "--noconftest", "--disable-plugin-autoload"]
    arguments += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    arguments += ["-o", f"cache_dir={Path(options.out, '.cache').resolve()}"]
    arguments += [f"{flag}={value}" for flag, value in (("-k", keyword), ("-m", marks)) if value]
    arguments += ["-x"] * exit_first + ["--lf"] * last_failed
    if workers and not options.dry_run:
        arguments += _in_workers(workers, values)
    # A shell starts a background job with SIGINT ignored, but an interrupted run must still restore the target.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.default_int_handler)
    plugins: list[object] = [harness] if workers else [harness, CallOnly()]
    if harness.plan.mode != "human" and not options.dry_run:  # those write to the terminal themselves
        plugins.append(Progress(lambda: (harness.tally.ended, harness.tally.failed)))
    status = pytest.main(arguments, plugins=plugins)
    if harness.run_results:
        terminal.show(harness.run_results, options.out)
        if harness.last_words:
            terminal.say(printable(harness.last_words))
    elif status == pytest.ExitCode.NO_TESTS_COLLECTED:
        status = 3
    elif status:
        status = 2 if status == pytest.ExitCode.USAGE_ERROR else 3
    gc.freeze()  # or the interpreter would spend up to a second collecting on its way out
    sys.exit(int(status))


def _in_workers(count: str, values: dict[str, Any]) -> list[str]:
    if not find_spec("xdist"):
        raise InputError("-n needs pytest-xdist: pip install pytest-xdist")
    # Workers read the options from the environment, which keeps the keys out of their command lines.
    for spec in SPECS:
        if value := values[spec.name]:
            os.environ[spec.variable] = spec.separator.join(value) if spec.kind is tuple else str(value)
    return ["-p", "xdist.plugin", "-p", "wetcheck.pytest_plugin", "--wetcheck", "-n", count]
