"""`wetcheck proxy`: the judge, between an application and its server."""

import sys
from pathlib import Path

import click

from wetcheck.planning import click_options
from wetcheck_io.errors import InputError


@click.command(
    params=click_options.parameters(only=("profile", "out")),
    epilog="Ctrl-C writes the results. Exit status: 0 conforms; 1 a must is broken; 2 wrong usage; "
    "3 nothing could be judged.",
)
@click.option("--upstream", required=True, metavar="URL", help="The server's root or /v1 URL.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8081, metavar="N", help="Default: 8081. 0 takes a free one."
)
def command(upstream: str, port: int, **values: str | None) -> None:
    """Pass an application's traffic on to its server, and judge it."""
    import asyncio

    from wetcheck.catalog import profile
    from wetcheck.drivers.additions import Additions
    from wetcheck.drivers.connecting import UnreachableError
    from wetcheck.live import serving
    from wetcheck.planning.typed import checked_url
    from wetcheck.proxy import forwarding
    from wetcheck.proxy.upstream import Upstream
    from wetcheck.session.outputs import RunFiles

    options, (url, query) = click_options.options_from(values), checked_url("--upstream", upstream)
    profile.load(options.profile_name)
    try:
        server, listener = Upstream(url, additions=Additions(query=query)), forwarding.bind(port)
    except UnreachableError as error:
        raise InputError(str(error)) from None
    except OSError as error:
        raise InputError(f"--port {port}: {error.strerror}") from None
    if server.host in (f"{name}:{listener.getsockname()[1]}" for name in ("127.0.0.1", "localhost")):
        raise InputError("--upstream is the proxy itself; choose another --port")
    RunFiles(Path(options.out)).withdraw_verdict()

    def announce(own_url: str) -> None:
        click.echo(f"Listening on {own_url} for {url}, judged as {options.profile_name}. Ctrl-C writes the results.")

    run = asyncio.run
    if sys.platform != "win32":
        from uvloop import run
    sys.exit(run(serving.serve(server, listener, [options.profile_name, options.out, url], announce)))
