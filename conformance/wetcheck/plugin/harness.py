"""The pytest plugin that runs the catalog in place of a project's tests."""

import asyncio
import contextlib
import shlex
import sys
import tempfile
import time
from collections.abc import Generator
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
import pytest

from wetcheck import har, results
from wetcheck.catalog.cases import playing_order
from wetcheck.judge import repeated_ids
from wetcheck.judge.judgement import Reply
from wetcheck.operators.control import ControlOperator
from wetcheck.operators.dispatcher import OperatorFailedError
from wetcheck.operators.seat import ControlSeat
from wetcheck.outcome import baseline
from wetcheck.planning import unused
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CaseRecord
from wetcheck.plugin.background import Background
from wetcheck.plugin.items import BACKGROUND, MARKERS, CaseItem, ScenarioCollector
from wetcheck.report import terminal
from wetcheck.session import dry_run, outputs, verdict
from wetcheck.session.run import Tally
from wetcheck_io.errors import InputError
from wetcheck_io.printable import one_line


class Harness:
    __name__ = "wetcheck-harness"  # the name under which pytest registers it

    def __init__(self, plan: Plan, junit_copy: Path | None = None) -> None:
        self.plan, options = plan, plan.options
        self._files = None if options.dry_run else outputs.RunFiles(Path(options.out), options.har, junit_copy)
        if self._files and options.write_baseline and Path(options.write_baseline) in self._files:
            raise InputError(f"--write-baseline {options.write_baseline}: the run writes its results there")
        self.run_results: results.Results | None = None
        self.last_words = ""  # on the baseline, or on a file that could not be written
        self.tally = Tally()
        self._records: dict[str, CaseRecord] = {}
        self._reply_ids: set[str] = set()
        self._began = time.time()
        self._stop = ""
        self._must_announce = False
        self._lock_folder: tempfile.TemporaryDirectory[str] | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in MARKERS:
            config.addinivalue_line("markers", f"{marker}: a kind of wetcheck case")
        if config.getoption("numprocesses", None) and self.plan.scripted and self.plan.mode != "control":
            raise pytest.UsageError(f"workers cannot share --operator {self.plan.mode}; leave out -n")
        if not _is_worker(config):
            self._must_announce = True
            paths = [f"{path} is not collected; choose cases with -k" for path in config.option.file_or_dir or []]
            for warning in [*unused.warnings(self.plan), *paths]:
                print(f"Warning: {one_line(warning, 600)}", file=sys.stderr)
        lock_path = getattr(config, "workerinput", {}).get("wetcheck_lock")
        config.stash[BACKGROUND] = Background(self.plan, Path(lock_path) if lock_path else None, _is_worker(config))
        self.tally = config.stash[BACKGROUND].tally

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Each xdist worker starts its own embedded server, but they share any other target."""
        if self.plan.scripted and not self.plan.embedded:
            self._lock_folder = self._lock_folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            node.workerinput["wetcheck_lock"] = str(Path(self._lock_folder.name, "lock"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        by_file = groupby(sorted(self.plan.cases, key=lambda case: case.scenario.path), lambda case: case.scenario.path)
        files: list[pytest.Item | pytest.Collector] = []
        for path, group in by_file:
            cases = list(group)
            label = cases[0].scenario.location.rpartition(":")[0]
            files.append(ScenarioCollector.from_parent(collector, path=path, nodeid=label, plan=self.plan, cases=cases))
        return pytest.CollectReport(collector.nodeid, "passed", None, files)

    def pytest_collection_modifyitems(self, items: list[CaseItem]) -> None:
        items.sort(key=lambda item: playing_order(item.case))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        cases = [item.case for item in session.items if isinstance(item, CaseItem)]
        if self.plan.options.dry_run:
            with contextlib.suppress(BrokenPipeError):  # the list is long, and is often piped to `head`
                print("\n".join(dry_run.lines(self.plan, cases)), flush=True)
            return True
        if self._files and not _is_worker(session.config) and not session.config.option.collectonly:
            self._files.withdraw_verdict()
        # An xdist worker learns its items one at a time, so it cannot work ahead.
        if cases and not _is_worker(session.config) and not session.config.option.collectonly:
            self._announce(session.config.stash[BACKGROUND].open().found)
            session.config.stash[BACKGROUND].start(cases)
        return None

    def _announce(self, found: str) -> None:
        """At once, so that a user can stop a long run that judges the wrong model."""
        if found and self._must_announce:
            self._must_announce = False
            print(found, file=sys.stderr, flush=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: CaseItem, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if call.when == "call" and item.record:
            # xdist carries a report's attributes to the controller.
            report.wetcheck = msgspec.json.encode(item.record).decode() if _is_worker(item.config) else item.record
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "wetcheck"):
            record = report.wetcheck
            if isinstance(record, str):
                record = msgspec.json.decode(record, type=CaseRecord)
                self._check_ids_across_workers(record)
                self.tally.add(record)
                self._announce(record.found)
            self._records[record.result.id] = record
        elif report.failed:
            self._stop = f"{report.nodeid}: {report.longreprtext[-500:]}"

    def _check_ids_across_workers(self, record: CaseRecord) -> None:
        """A worker knows only the ids of its own cases."""
        result, grader = record.result, self.plan.grader
        breaches = [(0, breach) for breach in repeated_ids(Reply(ids=record.ids), self._reply_ids)]
        self._reply_ids.update(record.ids)
        found = [self.plan.redactor.value(each) for each in grader.findings(result.id, result.api, breaches)]
        if found and result.is_judged and all(each.requirement != found[0].requirement for each in result.findings):
            result.findings = [*result.findings, *found]
            result.outcome = grader.outcome(result.findings)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stop = f"an error of wetcheck's own: {excinfo.exconly()}"

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist raise subclasses to stop a session after -x.
        if excinfo.type is KeyboardInterrupt:
            self._stop = "interrupted"

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        background = session.config.stash[BACKGROUND]
        finished = background.finished() if self._stop else []
        background.close()
        if _is_worker(session.config) or session.config.option.collectonly or exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        if self._lock_folder and self.plan.mode == "control":
            asyncio.run(self._sign_out(Path(self._lock_folder.name).name))
        if not self._files:
            return
        records = list((self._records | {each.result.id: each for each in finished}).values())
        ended = len(records) >= session.testscollected
        if not ended and not session.testsfailed:
            self._stop = self._stop or "the run ended before its last case"
        selected_by = _selecting_options(session.config, ended)
        conclusion = verdict.conclude(self.plan, records, self._began, self._stop, selected_by, ended)
        self.run_results = conclusion.results
        try:
            session.exitstatus = self._save(self._files, conclusion, records)
        except OSError as error:  # such as a full disk
            session.exitstatus = results.EXIT_STATUS["unjudged"]
            self.last_words = f"Could not write {error.filename}: {error.strerror}"

    def _save(self, files: outputs.RunFiles, conclusion: verdict.Conclusion, records: list[CaseRecord]) -> int:
        """Writes the run's files, and gives the exit status."""
        options, status = self.plan.options, results.EXIT_STATUS[conclusion.results.verdict]
        if options.har:
            har.write([exchange for each in records for exchange in each.exchanges], files.folder / outputs.HAR_NAME)
        files.save(conclusion.results)
        if not options.write_baseline:
            return status
        if conclusion.baseline is None:
            self.last_words = f"Did not write the baseline {options.write_baseline}: not every case was judged."
            return results.EXIT_STATUS["unjudged"]
        baseline.write(conclusion.baseline, Path(options.write_baseline))
        self.last_words = f"Wrote the baseline {options.write_baseline}"
        return 0

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.run_results:
            terminalreporter.write_sep("=", "wetcheck")
            terminalreporter.write(terminal.summary_text(self.run_results) + self.last_words)

    async def _sign_out(self, seat_holder: str) -> None:
        url, token = self.plan.control_url, self.plan.options.control_token or ""
        seat = ControlSeat(url, token, seat_holder, self.plan.control_additions)
        # If our workers never got the seat, the presence is another run's.
        with contextlib.suppress(ConnectionError, OperatorFailedError):
            async with seat.reserved(wait_seconds=0):
                await ControlOperator(url, token, additions=self.plan.control_additions).close()
            await seat.release()


def _selecting_options(config: pytest.Config, ended: bool) -> str:
    words = [word for flag in ("-k", "-m") if (value := config.getoption(flag)) for word in (flag, value)]
    words += [flag for flag in ("--lf", "--sw", "--deselect") if config.getoption(flag, None)]
    return shlex.join(words + ["-x"] * (not ended and bool(config.getoption("maxfail"))))


def _is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")
