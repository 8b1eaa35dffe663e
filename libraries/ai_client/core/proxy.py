"""Which proxy the environment names for a URL."""

import ipaddress
import urllib.request
from urllib.parse import urlsplit


def environment_proxy(url: str) -> str | None:
    """Follows HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY. This machine is always reached directly."""
    target = urlsplit(url)
    try:
        is_local = ipaddress.ip_address(target.hostname or "").is_loopback
    except ValueError:
        is_local = target.hostname == "localhost"
    port = target.port or (443 if target.scheme == "https" else 80)
    if is_local or urllib.request.proxy_bypass(f"{target.hostname}:{port}"):
        return None
    proxies = urllib.request.getproxies()
    address = proxies.get(target.scheme) or proxies.get("all")
    if not address:
        return None
    return address if "://" in address else f"http://{address}"
