"""`wetcheck explain`."""

import click

from wetcheck.planning import click_options


@click.command(params=click_options.parameters(only=("profile", "scenarios")))
@click.argument("requirement")
def command(requirement: str, profile: str | None, scenarios: tuple[str, ...]) -> None:
    """Say what a requirement demands, where it comes from, and which scenarios try it."""
    from wetcheck.catalog import files, listing
    from wetcheck.catalog.profile import load

    click.echo(listing.explanation(requirement, files.load(scenarios), load(profile or "wetware")))
