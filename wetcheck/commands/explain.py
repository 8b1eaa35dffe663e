"""`wetcheck explain`."""

import click

from wetcheck import run_options


@click.command(params=run_options.parameters(only=("profile", "scenarios")))
@click.argument("requirement")
def command(requirement: str, profile: str | None, scenarios: tuple[str, ...]) -> None:
    """Say what a requirement demands, where it comes from, and which scenarios try it."""
    from conformance.catalog import files, listing
    from conformance.catalog.profile import load

    click.echo(listing.explanation(requirement, files.load(scenarios), load(profile or "wetware")))
