"""What the control API keeps of recent requests: each one whole, and how far its response has been sent."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wetcheck_server.turn import Progress

_OVERHEAD_BYTES = 2048
# Any other header may hold a credential, under a name that we do not know.
_SHOWN_HEADERS = ("accept", "anthropic-", "content-", "openai-beta", "user-agent")


@dataclass
class Transcript:
    api: str
    path: str
    headers: Mapping[str, str]
    body: bytes
    progress: Progress = field(default_factory=Progress)
    refusal: str | None = None
    """The error's message, if the request was refused before the operator could see it."""
    size: int = 0
    _allowed: int = 0
    _more_allowed: asyncio.Event = field(default_factory=asyncio.Event)

    def allow(self, events: int) -> None:
        self._allowed += events
        self._more_allowed.set()
        if events and self.progress.state == "held":
            self.progress.state = "sending"

    async def gate(self, index: int) -> None:
        while index >= self._allowed:
            self.progress.state = "held"
            self._more_allowed.clear()
            await self._more_allowed.wait()

    def view(self) -> dict[str, Any]:
        """In the control API's form. msgspec writes the bodies in base64."""
        progress = self.progress
        sent_headers = {name.lower(): value for name, value in progress.headers.items()}
        return {
            "api": self.api,
            "state": progress.state,
            "refusal": self.refusal,
            "request": {"method": "POST", "url": self.path, "headers": self.headers, "body": self.body},
            "response": {"status": progress.status, "headers": sent_headers, "body": progress.body},
        }


class Transcripts:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self.by_id: dict[str, Transcript] = {}
        self._size = 0

    def add(self, request_id: str, api: str, path: str, headers: Mapping[str, str], body: bytes) -> Transcript:
        shown: dict[str, str] = {}
        for name, value in ((name.lower(), value) for name, value in headers.items()):
            if name.startswith(_SHOWN_HEADERS):
                text = value.encode(errors="replace").decode()
                shown[name] = f"{shown[name]}, {text}" if name in shown else text
        self.by_id[request_id] = transcript = Transcript(api, path, shown, body)
        self.count(transcript, len(body) + len(str(shown)) + _OVERHEAD_BYTES)
        return transcript

    def count(self, transcript: Transcript, size: int) -> None:
        """Adds to a transcript's size, and forgets the oldest ones if there is no room."""
        transcript.size += size
        self._size += size
        while self._size > self._max_bytes and len(self.by_id) > 1:
            self._size -= self.by_id.pop(next(iter(self.by_id))).size
