"""The file that recorded rules are added to. People may edit or delete it, and other processes add to it, at any time.

A rule is appended, and only what others appended is read again, so the cost of a rule does not grow with the file.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock

from wetcheck_io.errors import InputError
from wetcheck_io.files import append_to_file, replace_file
from wetcheck_server.keys import digest
from wetcheck_server.script import loading
from wetcheck_server.script.format import VERSION
from wetcheck_server.script.rule_index import RuleIndex
from wetcheck_server.script.writing import HEADER

_PROBE = b"\n  - reply: probe\n"
_RULE_START = b"  - "
_OUTSIDE_RULES = re.compile(rb"\n[^ \n]")
_COMPARED_BYTES = 4096
_VERSION_LINE = re.compile(rb"^(\W{,3}version *: *)\S+", re.MULTILINE | re.IGNORECASE)


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Parallel test workers may record into one file. The lock's file stays out of the user's project.
        self._lock = FileLock(Path(gettempdir(), f"wetcheck-{digest(str(path.resolve()))}.lock"), timeout=60)
        self._forget()

    def _forget(self) -> None:
        self.version = VERSION
        self._rule_index = RuleIndex()
        self._lines = 0
        self._ending = b""
        self._appendable: bool | None = None
        self._file_version: tuple[int, ...] | None = None

    def rule_index(self) -> RuleIndex:
        """The rules that the file holds now. Raises InputError."""
        if loading.file_version(self.path) != self._file_version:
            try:
                with self._lock:
                    self._catch_up()
            except OSError as error:
                raise InputError(f"{self.path}: cannot read: {error}") from None
        return self._rule_index

    def rewind(self) -> None:
        for rule in self._rule_index.limited:
            rule.uses = 0

    def check_appendable(self) -> None:
        """Appending is safe only if a trial rule at the end of the text is read as one more rule."""
        count = len(self.rule_index().rules)
        if self._appendable is None and self._ending:
            try:
                self._appendable = len(loading.from_text("", self.path.read_bytes() + _PROBE).rules) == count + 1
            except (InputError, OSError):
                self._appendable = False
        if self._appendable is False:
            raise InputError(
                f"{self.path}: to take new rules it must end with `rules`, its items indented by two spaces"
            )

    def add(self, rule: str) -> None:
        """Appends one rule's YAML. Raises InputError, and then the file is as it was."""
        loading.from_text(str(self.path), HEADER + rule)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._lock:
                self.check_appendable()
                added = ({b"": HEADER, b"\n": ""}.get(self._ending[-1:], "\n") + rule).encode()
                if self._size + len(added) > loading.MAX_BYTES:
                    raise InputError(f"{self.path}: full at {loading.MAX_BYTES >> 20} MiB; record into another file")
                if self._ending and self.version == VERSION:
                    append_to_file(self.path, added)
                else:
                    before = self.path.read_bytes() if self._ending else b""
                    replace_file(self.path, _VERSION_LINE.sub(rb"\g<1>%d" % VERSION, before, 1) + added)
                self._catch_up()
                self._appendable = True
                self._rule_index.rules[-1].uses = 1  # its caller has had the response
        except OSError as error:
            raise InputError(f"{self.path}: cannot write: {error}") from None

    @property
    def _size(self) -> int:
        return self._file_version[0] if self._file_version else 0

    def _catch_up(self) -> None:
        now = loading.file_version(self.path)
        if not (now and now[0]):
            self._forget()
        elif now != self._file_version:
            loaded = None
            if text := self._appended(now):
                with suppress(InputError):  # the whole file gives the error its right line
                    loaded = loading.from_text(str(self.path), HEADER.encode() + text, self._lines - HEADER.count("\n"))
            if loaded is None:
                loaded, text = loading.from_file(self.path), self.path.read_bytes()
                self._forget()
                self.version = loaded.script.version
            for rule in loaded.rules:
                self._rule_index.add(rule)
            self._lines += text.count(b"\n")
            self._ending = (self._ending + text[-_COMPARED_BYTES:])[-_COMPARED_BYTES:]
        self._file_version = now

    def _appended(self, now: tuple[int, ...]) -> bytes:
        """The rules that a recorder has added since the last look. Empty if the file changed in any other way."""
        if not (self._file_version and self._ending.endswith(b"\n") and now[-1] == self._file_version[-1]):
            return b""
        with self.path.open("rb") as file:
            file.seek(self._size - len(self._ending))
            ending, text = file.read(len(self._ending)), file.read()
        only_rules = text.startswith(_RULE_START) and not _OUTSIDE_RULES.search(text)
        return text if ending == self._ending and only_rules else b""


def shared(path: Path) -> Recording:
    """Each test opens the recording anew. They share what was read, or a suite would read it once for every test."""
    recording = _shared(path, os.path.realpath(path), os.getpid())
    recording.rule_index()
    recording.rewind()
    return recording


@lru_cache(maxsize=4)
def _shared(path: Path, real_path: str, process: int) -> Recording:
    return Recording(path)
