import subprocess
import sys

import pytest
from click.testing import CliRunner

from wetcheck.cli import main
from wetcheck.planning.click_options import options_from


@pytest.mark.parametrize("command", ["run", "fuzz"])
def test_an_empty_url_variable_does_not_fall_back_to_the_embedded_server(command):
    ran = CliRunner().invoke(main, [command], env={"WETCHECK_BASE_URL": ""})

    assert ran.exit_code == 2
    assert "WETCHECK_BASE_URL is empty" in ran.output


def test_a_url_on_the_command_line_wins_over_an_empty_variable(monkeypatch):
    monkeypatch.setenv("WETCHECK_BASE_URL", "")

    assert options_from({"base_url": "http://127.0.0.1:1"}).base_url == "http://127.0.0.1:1"


def test_a_command_that_sends_nothing_ignores_an_empty_url_variable():
    assert CliRunner().invoke(main, ["list"], env={"WETCHECK_BASE_URL": ""}).exit_code == 0


def test_a_dry_run_ends_quietly_when_its_reader_leaves(tmp_path):
    arguments = [sys.executable, "-m", "wetcheck", "run", "--dry-run", "--via", "http"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
