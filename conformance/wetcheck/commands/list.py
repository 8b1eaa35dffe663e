"""`wetcheck list`."""

import click

from wetcheck.planning import click_options


@click.command(params=click_options.parameters(only=("profile", "scenarios", "api", "via")))
@click.argument(
    "what",
    type=click.Choice(["scenarios", "requirements", "cases", "profiles"], case_sensitive=False),
    default="scenarios",
)
def command(what: str, **values: object) -> None:
    """List a profile's scenarios, requirements or cases, or the bundled profiles."""
    from wetcheck.catalog import listing
    from wetcheck.planning.plan import Plan

    if what == "profiles":
        click.echo(listing.profiles())
        return
    plan = Plan(click_options.options_from(values))
    if what == "requirements":
        click.echo(listing.requirements(plan.catalog, plan.profile))
    else:
        click.echo(listing.cases(plan.cases) if what == "cases" else listing.scenarios(plan.cases))
