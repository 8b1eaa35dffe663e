"""`wetcheck list`."""

import click

from wetcheck import run_options


@click.command(params=run_options.parameters(only=("profile", "scenarios", "api", "via")))
@click.argument(
    "what",
    type=click.Choice(["scenarios", "requirements", "cases", "profiles"], case_sensitive=False),
    default="scenarios",
)
def command(what: str, **values: object) -> None:
    """List a profile's scenarios, requirements or cases, or the bundled profiles."""
    from conformance.catalog import listing
    from conformance.running.plan import Plan

    if what == "profiles":
        click.echo(listing.profiles())
        return
    plan = Plan(run_options.options_from(values))
    if what == "requirements":
        click.echo(listing.requirements(plan.catalog, plan.profile))
    else:
        click.echo(listing.cases(plan.cases) if what == "cases" else listing.scenarios(plan.cases))
