"""The `--wetcheck` option. Without it, this plugin does nothing and imports nothing more."""

import pytest


def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> None:
    """Adds the options here, where the command line is known, so that other runs need not import them."""
    if not any(arg.startswith("--wetcheck") or arg in ("-h", "--help") for arg in args):
        return
    from wetcheck.planning.options import SPECS

    group = parser.getgroup("wetcheck")
    group.addoption("--wetcheck", action="store_true", help="Run the wetcheck catalog in place of the tests.")
    for spec in SPECS:
        if spec.kind is bool:
            group.addoption(f"--wetcheck-{spec.flag}", action="store_true", help=spec.text)
        else:
            group.addoption(f"--wetcheck-{spec.flag}", action="append", metavar=spec.metavar, help=spec.text)


def pytest_configure(config: pytest.Config) -> None:
    if config.pluginmanager.has_plugin("wetcheck-harness") or config.getoption("wetcheck", None) is None:
        return
    from wetcheck.planning.options import SPECS

    if not config.getoption("wetcheck"):
        if given := [spec.flag for spec in SPECS if config.getoption(f"wetcheck_{spec.name}")]:
            raise pytest.UsageError(f"--wetcheck-{given[0]} needs --wetcheck; without it the catalog is not run")
        return
    import click

    from wetcheck.planning import click_options
    from wetcheck.planning.plan import Plan
    from wetcheck.plugin.harness import Harness
    from wetcheck_io.errors import InputError

    arguments = []
    for spec in SPECS:
        typed = config.getoption(f"wetcheck_{spec.name}")
        arguments += [f"--{spec.flag}"] if typed is True else [f"--{spec.flag}={value}" for value in typed or []]
    try:
        values = click.Command("pytest", params=click_options.parameters()).make_context("pytest", arguments).params
        harness = Harness(Plan(click_options.options_from(values)))
    except (InputError, click.UsageError) as mistake:
        raise pytest.UsageError(str(mistake)) from None
    config.pluginmanager.register(harness)
