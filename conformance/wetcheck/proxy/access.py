"""Keeps web pages of other sites from using the proxy, which may reach a server that they cannot."""

import re

_LOCAL = r"(?:localhost|[\w.-]+\.localhost|127(?:\.\d{1,3}){3}|\[::1])(?::\d+)?"
_LOCAL_HOST = re.compile(_LOCAL, re.IGNORECASE)
_LOCAL_ORIGIN = re.compile(f"https?://{_LOCAL}", re.IGNORECASE)


def why_refused(path: str, headers: dict[str, str]) -> str:
    """Empty if the request may pass."""
    if not path.startswith("/"):
        return "Give the proxy's URL to your client as its base URL, not as HTTP_PROXY."
    # Another site can point its own name at 127.0.0.1, and its pages then send that name.
    if not _LOCAL_HOST.fullmatch(headers.get("host", "localhost")):
        return "The proxy answers only to localhost and 127.0.0.1."
    if "origin" in headers:
        is_foreign = not _LOCAL_ORIGIN.fullmatch(headers["origin"])
    else:
        is_foreign = headers.get("sec-fetch-site") == "cross-site"
    return "A page on another site may not use the proxy." if is_foreign else ""
