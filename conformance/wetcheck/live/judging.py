"""The judge's process. It prints each new cause, and its memory does not grow with the traffic."""

import contextlib
import os
import re
import sys
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wetcheck.capture import Capture
from wetcheck.catalog import profile as profiles
from wetcheck.drivers.additions import Additions
from wetcheck.exchange import Exchange, Request
from wetcheck.judge.judgement import Judgement
from wetcheck.proxy.copies import Copy
from wetcheck.proxy.judging import judged
from wetcheck.report import terminal
from wetcheck.results import EXIT_STATUS, CaseResult, Results
from wetcheck.session.outputs import RunFiles
from wetcheck_io.printable import one_line

MAX_CASES = 1000  # after so many, only a case with a new cause is kept
MAX_CAUSES = 1000
MAX_KEYS = 1000
_MESSAGES = msgspec.msgpack.Decoder(Copy | int | str)


class LiveCapture(Capture):
    def __init__(self, profile: profiles.Profile) -> None:
        super().__init__(profile, "proxy")
        self._causes: set[str] = set()
        self._has_failed = False
        self._notes: set[str] = set()
        self._credentials: set[tuple[str | None, ...]] = set()
        self._passed = self._unlisted = self.left_out = 0

    def take(self, copy: Copy) -> None:
        self._passed += 1
        judgement = judged(copy, self._profile.limits, self._profile.open_responses)
        self.add(self._passed, copy.exchange, copy.missing, f"request {self._passed}", judgement)

    def hide(self, query: str) -> None:
        """A target may echo the values that the proxy adds. One such as "anthropic" is also a word of our own."""
        own_words = " ".join([*self._grader.ledger, *profiles.names()])
        self._keys.add(value for value in Additions(query=query).secrets if value.lower() not in own_words)

    def learn_keys(self, request: Request) -> None:
        """Past the limit, a key is still removed from its own exchange."""
        if len(self._credentials) < MAX_KEYS:
            self._credentials.add(tuple(map(request.headers.get, ("authorization", "x-api-key", "api-key"))))
            super().learn_keys(request)

    def keep(self, case: CaseResult, exchange: Exchange, judgement: Judgement) -> None:
        # With no room left for causes, the first failure must still count.
        is_first_failure = case.outcome == "fail" and not self._has_failed
        new = {finding.cause for finding in case.findings} - self._causes
        if is_first_failure or (new and len(self._causes) < MAX_CAUSES):
            self._causes |= new
            self._has_failed |= is_first_failure
            super().keep(case, exchange, judgement)
            self._print(self._cases[-1], new)
        elif len(self._cases) < MAX_CASES:
            super().keep(case, exchange, judgement)
            self._cases[-1].evidence = []
            if (note := self._cases[-1].note) and note not in self._notes:
                self._notes.add(note)
                terminal.say(f"Not judged: {one_line(note)}")
        else:
            self._unlisted += 1

    def _print(self, case: CaseResult, causes: set[str]) -> None:
        findings = [finding for finding in case.findings if finding.cause in causes and not finding.excused]
        if findings:
            shown = replace(case, findings=findings, outcome=self._grader.outcome(findings))
            terminal.say(re.sub("^PASS", "NOTE", terminal.explained(shown)) + "\n")

    def results(self, name: str) -> Results:
        run_results = super().results(name)
        if self._unlisted:
            run_results.reasons.append(f"{self._unlisted:,} more exchanges were judged, and are not listed")
        if self.left_out:
            run_results.reasons.insert(0, f"{self.left_out:,} exchanges came faster than they could be judged")
            run_results.complete = False
            run_results.verdict = "fails" if run_results.verdict == "fails" else "unjudged"
        return run_results


def main(profile: str, out: str, name: str) -> int:
    capture, pipe = LiveCapture(profiles.load(profile)), sys.stdin.buffer
    if hasattr(os, "nice"):
        os.nice(5)  # on a busy core, the traffic goes first
    while size := int.from_bytes(pipe.read(4)):
        with contextlib.suppress(msgspec.DecodeError):  # the proxy was killed while it wrote
            message = _MESSAGES.decode(pipe.read(size))
            if isinstance(message, int):
                capture.left_out = message
            elif isinstance(message, str):
                capture.hide(message)
            else:
                capture.take(message)
    run_results = capture.results(name)
    RunFiles(Path(out)).save(run_results)
    terminal.show(run_results, out)
    return EXIT_STATUS[run_results.verdict]


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except OSError as error:
        print(f"Error: {one_line(str(error))}", file=sys.stderr)
    except Exception:
        sys.excepthook(*sys.exc_info())
    sys.exit(3)  # left alone, an error would exit with 1, which means that the target does not conform
