"""The GitHub action and the manual's CI examples."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.pages import ROOT, blocks

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
GITHUB, GITLAB = blocks("docs/tutorials/gate-a-deployment.md", "yaml")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_takes_the_action_as_the_manual_uses_it(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".github" / "workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)

    def lint(workflow):
        (tmp_path / ".github/workflows/gate.yml").write_text(workflow.replace("your-org/wetcheck@main", "./"))
        return subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True).stdout

    assert lint(GITHUB) == ""
    assert '"baselines" is not defined' in lint(GITHUB.replace("baseline:", "baselines:"))


@pytest.mark.skipif(sys.platform == "win32", reason="the step is a bash script")
@pytest.mark.parametrize(("key", "status", "said"), [(None, 0, "--api models"), ("mistyped", 3, "refused the API key")])
async def test_the_actions_step_judges_and_writes_the_summary(server, tmp_path, key, status, said):
    inputs = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()}
    inputs |= {"base-url": server.url, "api-key": key or server.key, "operator": "none", "via": "http"}
    step = ACTION["runs"]["steps"][-1]
    variables = {name: inputs[re.search(r"inputs\.(\S+)", value)[1]] for name, value in step["env"].items()}
    (tmp_path / "wetcheck").mkdir()
    (tmp_path / "wetcheck" / "bin").symlink_to(Path(sys.executable).parent)
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": "page.md", "WETCHECK_API": "models"}
    bash = await asyncio.create_subprocess_exec(
        "bash", "-ec", step["run"], cwd=tmp_path, env=os.environ | variables | runner
    )
    assert await bash.wait() == status
    assert said in (tmp_path / "page.md").read_text()
    assert (tmp_path / yaml.safe_load(GITLAB)["conformance"]["artifacts"]["reports"]["junit"]).is_file()
