"""A request that is ready to be sent by any driver."""

from dataclasses import dataclass
from typing import Any

import msgspec

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.drivers.dialects.shared_fields import without_nulls
from wetcheck.exchange import Api, Request
from wetcheck.judge.formats import FORMATS


@dataclass(frozen=True)
class Outgoing:
    api: Api
    send: Json
    path: str
    body: Json | None
    key: str | None

    @property
    def stream(self) -> bool:
        return self.body is not None and self.body.get("stream") is True

    @property
    def is_compaction(self) -> bool:
        return self.path.endswith("/responses/compact")

    def request(self, root: str, profile: Profile) -> Request:
        """As raw HTTP sends it."""
        if "raw" in self.send:
            raw = self.send["raw"]
            body = raw.encode() if isinstance(raw, str) else bytes(raw)
        else:
            body = b"" if self.body is None else msgspec.json.encode(self.body)
        has_body = self.body is not None or "raw" in self.send
        headers: dict[str, str | None] = {"content-type": "application/json" if has_body else None}
        if (FORMATS[self.api].vendor or profile.native) == "anthropic":
            headers |= {"anthropic-version": profile.anthropic_version or "2023-06-01", "x-api-key": self.key}
        else:
            headers["authorization"] = self.key and f"Bearer {self.key}"
        if self.send.get("websocket"):
            headers |= {"upgrade": "websocket", "content-type": None}
        headers |= {name.lower(): value for name, value in self.send.get("headers", {}).items()}
        path = profile.prefix + self.path.removeprefix("/v1") if self.path.startswith("/v1/") else self.path
        return Request(
            self.send.get("method", "POST" if has_body and not self.send.get("websocket") else "GET").upper(),
            root + path,
            {name: value for name, value in headers.items() if value is not None},
            body.ljust(self.send.get("pad_to", 0)),
        )


def compose(api: Api, send: Json, stream: bool, key: str | None, profile: Profile) -> Outgoing:
    dialect, wire_format = DIALECTS[api], FORMATS[api]
    path = "/" + send.get("path", dialect.path).removeprefix("/")
    body = without_nulls(dialect.body(send, profile))
    if send.get("websocket"):
        body = {"type": "response.create", **body}
    elif path in wire_format.stream_paths or (stream and wire_format.is_inference):
        body["stream"] = stream
    body = _merged(_merged(body, send.get("body", {})), send.get(dialect.patch_key, {}))
    body = {name: value for name, value in body.items() if name not in send.get("omit", [])}
    has_body = bool(body) and send.get("method", "").upper() not in ("GET", "HEAD")
    return Outgoing(api, send, path, body if has_body else None, key)


def _merged(base: Any, patch: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(patch, dict)):
        return patch
    return base | {key: _merged(base.get(key), value) for key, value in patch.items()}
