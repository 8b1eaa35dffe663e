"""Writes a run's files and reports. Each replaces an old file whole or not at all, and only one of its own kind."""

import contextlib
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from wetcheck import results
from wetcheck.report import junit, markdown
from wetcheck.results import Results
from wetcheck_io.errors import InputError
from wetcheck_io.files import OPEN_FILES, replace_file

# How a file of each kind begins.
_KINDS = {
    "results file": rb'\s*\{\s*"version":\s*\d+,\s*"verdict"',
    "HAR file of wetcheck's": rb'\{"log": \{"version": "1.2", "creator": \{"name": "wetcheck"',
    "JUnit report of wetcheck's": rb'\s*(<\?xml[^>]*>\s*)?<testsuites name="wetcheck',
    "JUnit report": rb"\s*(<\?xml[^>]*>\s*)?<testsuite",
    "Markdown report of wetcheck's": rb"# (wetcheck report|wetcheck: |Portability\s+\| Server)",
    "HTML page": rb"(?i)\s*<(!doctype html|html)",
    "SVG image": rb"\s*(<\?xml[^>]*>\s*)?<svg",
}
REPORT_KINDS = {
    "html": "HTML page",
    "markdown": "Markdown report of wetcheck's",
    "portability": "Markdown report of wetcheck's",
    "badge": "SVG image",
    "junit": "JUnit report",
}
HAR_NAME = "exchanges.har"
_OF_A_RUN = {
    "results.json": "results file",
    "junit.xml": "JUnit report of wetcheck's",
    "summary.md": REPORT_KINDS["markdown"],
}


def check_replaceable(path: Path, kind: str) -> None:
    """Raises InputError if a file of another kind is there. A device, a pipe and an empty file hold nothing to lose."""
    if path.is_dir():
        raise InputError(f"{path} is a folder")
    if _is_stored(path):
        with path.open("rb") as file:
            opening = file.read(2048).removeprefix(b"\xef\xbb\xbf")
        if opening.strip() and not re.match(_KINDS[kind], opening):
            raise InputError(f"{path} is no {kind}, so it is not replaced; remove it, or name another place")


def _is_stored(path: Path) -> bool:
    return path.is_file() and not str(path.absolute()).startswith(OPEN_FILES)


def prepare_folder(folder: Path) -> None:
    """Creates the folder and tries to write in it, so that a wrong --out is reported before the run."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out {folder}: {error.strerror}") from None


class RunFiles:
    """Raises InputError unless each of the run's files can take its place."""

    def __init__(self, folder: Path, has_har: bool = False, junit_copy: Path | None = None) -> None:
        self.folder, self._junit_copy = folder, junit_copy
        self._kinds: Mapping[Path, str] = (
            {folder / name: kind for name, kind in _OF_A_RUN.items()}
            | ({folder / HAR_NAME: "HAR file of wetcheck's"} if has_har else {})
            | ({junit_copy: "JUnit report"} if junit_copy else {})
        )
        for path, kind in self._kinds.items():
            check_replaceable(path, kind)
        try:
            prepare_folder(folder)
        except InputError:
            self.withdraw_verdict()
            raise

    def __contains__(self, path: Path) -> bool:
        return path.resolve() in {each.resolve() for each in self._kinds}

    def withdraw_verdict(self) -> None:
        """If a run cannot write its own verdict, as when it is killed, an earlier one must not be taken for it."""
        for path in self._kinds:
            with contextlib.suppress(OSError):
                if _is_stored(path):
                    path.resolve().unlink()

    def save(self, run_results: Results) -> None:
        try:
            results.write(run_results, self.folder)
            report = junit.render(run_results)
            for path in filter(None, (self.folder / "junit.xml", self._junit_copy)):
                path.parent.mkdir(parents=True, exist_ok=True)
                replace_file(path, report)
            replace_file(self.folder / "summary.md", markdown.render([run_results]))
        except OSError:
            self.withdraw_verdict()
            raise
