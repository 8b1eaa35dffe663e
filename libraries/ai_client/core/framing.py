"""Cuts a body into events. It works on bytes, so a character split between two reads is never decoded in halves."""

from codecs import BOM_UTF8

Frame = tuple[bytes, bytes]
"""An event's name, which may be empty, and its data."""


class Lines:
    """Splits on CR, LF and CRLF only. Unicode line separators such as U+2028 are content."""

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._at_start = True
        self._after_cr = False

    def feed(self, data: bytes) -> list[bytes]:
        if self._after_cr and data:
            self._after_cr = False
            data = data.removeprefix(b"\n")
        lines = data.splitlines()
        if not lines:
            return lines
        self._after_cr = data[-1] == 13
        tail = b"" if self._after_cr or data[-1] == 10 else lines.pop()
        if lines and (self._unfinished or self._at_start):
            first = bytes(self._unfinished) + lines[0]
            lines[0] = first.removeprefix(BOM_UTF8) if self._at_start else first
            self._unfinished.clear()
            self._at_start = False
        self._unfinished += tail
        return lines


class Ndjson:
    def frames(self, lines: list[bytes]) -> list[Frame]:
        return [(b"", line) for line in lines if line.strip()]


class ServerSentEvents:
    def __init__(self) -> None:
        self._name = b""
        self._data: list[bytes] = []

    def frames(self, lines: list[bytes]) -> list[Frame]:
        frames = []
        name, data = self._name, self._data
        for line in lines:
            if line:
                field, _, value = line.partition(b":")
                if field == b"data":
                    data.append(value.removeprefix(b" "))
                elif field == b"event":
                    name = value.strip()
            else:
                if joined := b"\n".join(data).strip():
                    frames.append((name, joined))
                name, data = b"", []
        self._name, self._data = name, data
        return frames
