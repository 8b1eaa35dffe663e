"""How a connection to a target is made, and why it could not be."""

import urllib.request

import aiohttp
from yarl import URL

CONNECT_SECONDS = 10


class UnreachableError(Exception):
    pass


def why_it_failed(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status}"  # aiohttp's own message holds the proxy's password
    cause = getattr(error, "os_error", None) or error
    return "the connection was refused" if isinstance(cause, ConnectionRefusedError) else str(cause)


def proxy_for(url: str) -> str | None:
    """The proxy that HTTP_PROXY, HTTPS_PROXY or ALL_PROXY names, except for loopback and the hosts in NO_PROXY."""
    if not urllib.request.getproxies():
        return None
    from ai_client.core.proxy import environment_proxy  # this imports the whole library

    proxy = environment_proxy(url)
    if proxy and proxy.lower().startswith("socks"):
        raise UnreachableError(f"cannot reach {url}: SOCKS proxies are not supported; add {URL(url).host} to NO_PROXY")
    return proxy
