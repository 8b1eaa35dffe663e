"""The `--wetcheck` option. Without it, this plugin does nothing and imports nothing more."""

import pytest

from conformance.running.options import SPECS


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("wetcheck")
    group.addoption("--wetcheck", action="store_true", help="Run the wetcheck catalog in place of the tests.")
    for spec in SPECS:
        if spec.kind is bool:
            group.addoption(f"--wetcheck-{spec.flag}", action="store_true", help=spec.text)
        else:
            group.addoption(f"--wetcheck-{spec.flag}", action="append", metavar=spec.metavar, help=spec.text)


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("wetcheck") or config.pluginmanager.has_plugin("wetcheck-harness"):
        return
    import click

    from conformance.running.plan import Plan
    from conformance.running.plugin import Harness
    from wetcheck import run_options
    from wetcheck.mistake import Mistake

    arguments = []
    for spec in SPECS:
        given = config.getoption(f"wetcheck_{spec.name}")
        arguments += [f"--{spec.flag}"] if given is True else [f"--{spec.flag}={value}" for value in given or []]
    try:
        values = click.Command("pytest", params=run_options.parameters()).make_context("pytest", arguments).params
        harness = Harness(Plan(run_options.options_from(values)))
    except (Mistake, click.UsageError) as mistake:
        raise pytest.UsageError(str(mistake)) from None
    config.pluginmanager.register(harness)
