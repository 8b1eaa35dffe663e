"""What the manual promises to the author of an adapter or a scenario."""

import json

from tests.fronts import in_front_of
from tests.pages import ROOT
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck_server.server import Server
from wetcheck_server.settings import EXAMPLE_KEY, Settings

SCENARIO = {"id": "a", "covers": ["endpoint.chat"], "apis": ["chat"], "stream": False, "send": {"user": "hello"}}


def test_the_manual_says_that_empty_settings_restore_everything():
    lines = (ROOT / "docs/gating.md").read_text(encoding="utf-8").splitlines()
    assert any("`configure({})`" in line and "restore" in line.lower() for line in lines)


async def test_the_reply_is_compared_with_the_operators_although_the_scenario_expects_a_finish(tmp_path):
    scenario = SCENARIO | {"operator": [{"text": "Original."}], "expect": {"finish": "stop"}}
    (tmp_path / "own.yaml").write_text(json.dumps({"scenarios": [scenario]}), encoding="utf-8")

    async def changing(request, forward):
        response = await forward()
        response.body = response.body.replace(b"Original", b"Replaced")
        return response

    async with Server(Settings(control_token="token")) as server, in_front_of(server.url, changing) as url:
        control = {"control_url": server.url, "control_token": "token"}
        options = Options(url, EXAMPLE_KEY, via=("http",), scenarios=(str(tmp_path / "own.yaml"),), **control)
        [case] = (await results_of(options, "own/")).cases
    assert [finding.requirement for finding in case.findings] == ["operator.reply-delivered"]
