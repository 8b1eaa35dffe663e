"""Where a client sends, with which headers and limits, and which text must never be shown."""

import base64
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote

import httpx2

DEFAULT_TIMEOUT = 600.0
DEFAULT_STREAM_TIMEOUT = 3600.0
DEFAULT_MAX_RESPONSE_SIZE = 256 * 2**20
CONNECT_TIMEOUT = 30.0
# Hiding a shorter placeholder such as "x" or "none" would only garble messages.
SHORTEST_SECRET = 5
TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
URL_SIGNS = "%/?:@!$&'()*+,;="
CREDENTIAL_NAME = re.compile("auth|key|token|secret|cookie|password", re.IGNORECASE)

Headers = Mapping[str, str | None]
"""Headers by name, in any letter case. None removes one that the library would send."""


@dataclass(frozen=True)
class Conventions:
    """Where an API has its endpoints, and how it takes the key."""

    name: str
    root: str = ""
    """The path under which the endpoints lie. It is added unless the base URL already ends in it."""
    root_only_if_bare: bool = False
    """Whether a base URL with a path of its own is taken as given."""
    key_header: str = "authorization"
    key_prefix: str = "Bearer "
    headers: tuple[tuple[str, str], ...] = ()


class Settings:
    def __init__(
        self,
        conventions: Conventions,
        base_url: str,
        api_key: str | None,
        timeout: float | timedelta | None,
        stream_timeout: float | timedelta | None,
        max_response_size: int | None,
        extra_headers: Headers | None,
    ) -> None:
        self.provider = conventions.name
        self.timeout = _positive("timeout", timeout)
        self.stream_timeout = _positive("stream_timeout", stream_timeout)
        self.max_response_size = _positive("max_response_size", max_response_size, DEFAULT_MAX_RESPONSE_SIZE)
        url = _base_url(base_url, conventions)
        self.url = url.copy_with(userinfo=b"")
        self._urls: dict[str, httpx2.URL] = {}

        own = {"host": self.url.netloc.decode(), "user-agent": "ai_client", "accept-encoding": "gzip"}
        own.update(conventions.headers)
        if url.userinfo:
            own["authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        if api_key and api_key.strip():
            own[conventions.key_header] = conventions.key_prefix + api_key.strip()
        self.headers = checked_headers(own) | checked_headers(extra_headers or {})
        self._secrets = [url.password, (api_key or "").strip(), *_credentials(dict(url.params))]

    def __repr__(self) -> str:
        return f"base_url={str(self.url.copy_with(query=None))!r}"

    def url_of(self, path: str) -> httpx2.URL:
        if path not in self._urls:
            if len(self._urls) > 100:
                self._urls.clear()
            endpoint, _, query = path.partition("?")
            root, _, base_query = self.url.raw_path.decode().partition("?")
            target = f"{root.rstrip('/')}/{endpoint.lstrip('/')}?{'&'.join(filter(None, [base_query, query]))}"
            self._urls[path] = self.url.copy_with(raw_path=quote(target.removesuffix("?"), URL_SIGNS).encode())
        return self._urls[path]

    def redact(self, text: str, sent: Headers) -> str:
        secrets = {secret for secret in self._secrets + _credentials(sent) if len(secret) >= SHORTEST_SECRET}
        for secret in sorted(secrets, key=len, reverse=True):
            escaped = json.dumps(secret)[1:-1]
            for spelling in {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")}:
                text = text.replace(spelling, "[redacted]")
        return text


def token(name: str) -> str:
    if not TOKEN.fullmatch(name):
        raise ValueError("a method or a header's name may hold only letters, digits and signs such as - and _")
    return name


def checked_headers(headers: Headers) -> dict[str, str | None]:
    """Lower-cases the names and refuses line breaks. An error never shows the value, which may be a key."""
    for name, value in headers.items():
        if value is not None and not (value.isascii() and value.strip().isprintable()):
            raise ValueError(f"the value for the header {name!r} holds a line break or a character outside ASCII")
    return {token(name).lower(): value and value.strip() for name, value in headers.items()}


def _credentials(headers: Headers) -> list[str]:
    """The secrets among the values. Only the last word counts, which leaves out "Bearer"."""
    return [value.rpartition(" ")[2] for name, value in headers.items() if value and CREDENTIAL_NAME.search(name)]


def _positive(name: str, value: float | timedelta | None, default: float = float("inf")) -> float:
    if value is None:
        return default
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if not value > 0:
        raise ValueError(f"{name} must be above zero, not {value}")
    return value


def _base_url(text: str, conventions: Conventions) -> httpx2.URL:
    try:
        url = httpx2.URL(text.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("base_url must be an http:// or https:// URL, such as http://localhost:11434/v1")
    path = url.raw_path.decode().partition("?")[0].rstrip("/")
    if not path.endswith(conventions.root) and not (path and conventions.root_only_if_bare):
        path += conventions.root
    return url.copy_with(path=path, fragment=None)
