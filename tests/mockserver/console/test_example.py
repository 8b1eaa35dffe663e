import json
import os
import subprocess
import sys

from tests.mockserver.console.serving import KEY, PASSWORD, serving
from tests.pages import ROOT


def gate(url, out, password, *options):
    command = [sys.executable, "-m", "wetcheck", "run", "--base-url", url, "--api-key", KEY, "--out", out, *options]
    command += ["--operator", "examples.console_operator:ConsoleOperator"]
    environment = os.environ | {"WETCHECK_CONSOLE_PASSWORD": password}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=300)


def test_the_catalog_passes_through_the_example_adapter_and_not_with_a_wrong_password(tmp_path):
    with serving(tmp_path) as server:
        options = ("--api", "responses", "--via", "http", "-k", "named or custom or image or offline or lease")
        run = gate(server.url, tmp_path / "right", PASSWORD, *options)
        assert run.returncode == 0, run.stdout + run.stderr
        cases = json.loads((tmp_path / "right" / "results.json").read_text(encoding="utf-8"))["cases"]
        passed = " ".join(case["id"] for case in cases if case["outcome"] == "pass")
        assert all(word in passed for word in ("named", "custom", "image", "offline", "lease")), passed

        run = gate(server.url, tmp_path / "wrong", "wrong password", *options)
        assert run.returncode == 3
        assert "Wrong password" in run.stdout + run.stderr
