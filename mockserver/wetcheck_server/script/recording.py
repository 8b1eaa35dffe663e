"""The file that recorded rules are added to. People may edit or delete it at any time."""

from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock

from wetcheck_io.errors import InputError
from wetcheck_io.files import replace_file
from wetcheck_server.keys import digest
from wetcheck_server.script import loading
from wetcheck_server.script.rule_index import RuleIndex
from wetcheck_server.script.writing import HEADER

_PROBE = "  - reply: probe\n"


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Parallel test workers may record into one file. The lock's file stays out of the user's project.
        self._lock = FileLock(Path(gettempdir(), f"wetcheck-{digest(str(path.resolve()))}.lock"), timeout=10)
        self._rule_index = RuleIndex()
        self._lines = 0
        self._file_version: object = None
        self.rule_index()

    def rule_index(self) -> RuleIndex:
        """The rules that the file holds now. Raises InputError."""
        if (file_version := loading.file_version(self._path)) != self._file_version:
            self._rule_index, self._lines = self._read() if file_version and file_version[0] else (RuleIndex(), 0)
            self._file_version = file_version
        return self._rule_index

    def add(self, rule: str) -> str:
        """Appends one rule's YAML, and returns its place. Raises InputError."""
        added = loading.from_text(str(self._path), HEADER + rule).rules[0]
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._lock:
                rule_index = self.rule_index()
                before = self._path.read_bytes() if self._path.exists() else b""
                lead = {b"": HEADER, b"\n": ""}.get(before[-1:], "\n")
                replace_file(self._path, before + (lead + rule).encode())
                self._file_version = loading.file_version(self._path)
        except OSError as error:
            raise InputError(f"{self._path}: cannot write: {error}") from None
        line = self._lines + lead.count("\n") + 1
        added.source = f"{self._path}:{line}"
        self._lines += (lead + rule).count("\n")
        rule_index.add(added)
        return added.source

    def _read(self) -> tuple[RuleIndex, int]:
        rules = loading.from_file(self._path).rules
        text = self._path.read_bytes()
        # Appending is safe only if a trial rule at the end of the text is read as one more rule.
        try:
            appendable = len(loading.from_text("", text + f"\n{_PROBE}".encode()).rules) == len(rules) + 1
        except InputError:
            appendable = False
        if not appendable:
            raise InputError(
                f"{self._path}: to take new rules it must end with `rules`, its items indented by two spaces"
            )
        rule_index = RuleIndex()
        for rule in rules:
            rule_index.add(rule)
        return rule_index, text.count(b"\n")
