"""A file is replaced whole or not at all, never by one of another kind, and no earlier verdict outlives a run."""

import asyncio
import errno
import json
import os

import pytest
from click.testing import CliRunner

from wetcheck.cli import main
from wetcheck.outcome import baseline
from wetcheck.session.outputs import RunFiles
from wetcheck_io.errors import InputError

FILES = ["junit.xml", "results.json", "summary.md"]


@pytest.fixture
async def results(judged):
    return await judged("endpoints/chat")


@pytest.fixture
def full_disk(monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda: monkeypatch.setattr(os, "fsync", fail)


def test_a_runs_own_files_are_replaced(results, tmp_path):
    for _ in range(2):
        RunFiles(tmp_path).save(results)
    assert sorted(path.name for path in tmp_path.iterdir()) == FILES


def test_a_full_disk_leaves_no_earlier_verdict(results, tmp_path, full_disk):
    RunFiles(tmp_path).save(results)
    full_disk()
    with pytest.raises(OSError, match="No space"):
        RunFiles(tmp_path).save(results)
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_the_old_baseline_whole(tmp_path, full_disk):
    old = baseline.Baseline({"chat.shape [chat] /created": None})
    baseline.write(old, tmp_path / "known.yaml")
    full_disk()
    with pytest.raises(OSError, match="No space"):
        baseline.write(baseline.Baseline(), tmp_path / "known.yaml")
    assert baseline.read(tmp_path / "known.yaml") == old


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("results.json", '{"accuracy": 0.9}'),
        ("junit.xml", '<testsuites name="pytest tests"/>'),
        ("summary.md", "# Notes"),
        ("exchanges.har", '{"log": {"version": "1.2", "creator": {"name": "Firefox"}}}'),
    ],
)
def test_a_run_replaces_no_file_of_the_users_own(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="is not replaced"):
        RunFiles(tmp_path, has_har=True)
    assert (tmp_path / name).read_text() == content


@pytest.mark.parametrize("form", ["html", "markdown", "badge", "junit", "portability"])
def test_a_report_replaces_only_its_own_kind_and_makes_a_new_folder(results, tmp_path, monkeypatch, form):
    def report(out):
        return CliRunner().invoke(main, ["report", "a", "--format", form, "--out", out]).exit_code

    monkeypatch.chdir(tmp_path)
    for folder in "ab":
        RunFiles(tmp_path / folder).save(results)
    (tmp_path / "README.md").write_text("# Our project")
    assert [report("b/results.json"), report("README.md"), report("new/"), report("new/")] == [2, 2, 0, 0]
    assert json.loads((tmp_path / "b/results.json").read_text())["verdict"] == "conforms"
    assert len(list((tmp_path / "new").iterdir())) == 1


async def test_a_run_that_is_killed_leaves_no_earlier_verdict(results, launch, front, server, tmp_path):
    began = asyncio.Event()

    async def stalling(request, forward):
        began.set()
        await asyncio.Event().wait()

    RunFiles(tmp_path / "wetcheck-results").save(results)
    target = ["--base-url", await front(stalling, everything=True), "--operator", "model"]
    process = await launch("wetcheck", "run", *target, "--api", "models", "--via", "http")
    await began.wait()
    process.kill()
    await process.communicate()
    assert not any((tmp_path / "wetcheck-results" / name).exists() for name in FILES)
