import asyncio
import json
import re
import signal
import sys
from xml.etree import ElementTree

import jsonschema
import pytest
from aiohttp import web
from click.testing import CliRunner

from tests.pages import ROOT, blocks
from wetcheck.cli import main
from wetcheck.outcome import baseline

GOOD = "- {id: good, covers: [own.rule], apis: [chat]}\n"
BAD = "- {id: bad, covers: [own.rule], apis: [chat], expect: {fields: {/model: aaron}}}\n"
OWN = ("--scenarios", "own.yaml", "-k", "own.rule", "--via", "http")


@pytest.fixture
def written(tmp_path):
    return lambda: json.loads((tmp_path / "wetcheck-results" / "results.json").read_text())


async def test_a_failure_explains_itself_once_and_last_failed_repeats_it(command, own, written, tmp_path):
    own(GOOD + BAD)
    ran = await command("run", *OWN, "--junitxml", "pytest.xml", "--har")
    assert ran.status == 1
    assert ran.output[ran.output.index("FAIL") :].splitlines()[:7] == [
        "FAIL breaks: own.rule [chat] own/bad, /model",
        "  A valid request is refused, or a client crashes, hangs or cannot retry. It shows in 2 cases.",
        "  in own/bad [chat, plain, http]    own.yaml:4",
        "  own.rule (must): /model is not as documented: The rule holds.",
        "  /model",
        '    required  "aaron"',
        '    got       "moses"',
    ]
    assert ran.output.count("FAIL") == 1
    assert '  reproduce: curl -N "${BASE_URL%/v1*}/v1/chat/completions" -H' in ran.output
    jsonschema.validate(written(), json.loads((ROOT / "docs/schemas/results.json").read_text()))
    for report in ("pytest.xml", "wetcheck-results/junit.xml"):
        assert len(ElementTree.parse(tmp_path / report).findall(".//failure")) == 2
    assert not re.search(r"sk-live-[0-9a-f]", (tmp_path / "wetcheck-results/exchanges.har").read_text())
    await command("run", *OWN, "--lf")
    assert [case["id"] for case in written()["cases"]] == [f"own/bad [chat, {k}, http]" for k in ("plain", "stream")]
    await command("run", *OWN, "--lf", "-x")
    assert [case["id"] for case in written()["cases"]] == ["own/bad [chat, plain, http]"]
    assert (written()["verdict"], written()["complete"]) == ("fails", False)


async def test_the_reproduce_command_works_and_keeps_text_as_text(judged, server, own, tmp_path):
    send = """send: {user: "it's $(touch ran) `touch ran`", headers: {x-note: "$(touch ran) \\"!"}}"""
    results = await judged("own/", scenarios=own(BAD.replace("expect", f"stream: false, {send}, expect")))
    environment = {"BASE_URL": server.url, "API_KEY": server.key, "PATH": "/usr/bin:/bin"}
    shell = await asyncio.create_subprocess_shell(
        results.cases[0].evidence[0].reproduce, env=environment, cwd=tmp_path, stdout=asyncio.subprocess.PIPE
    )
    assert json.loads((await shell.communicate())[0])["object"] == "chat.completion"
    assert not (tmp_path / "ran").exists()


async def test_a_baseline_excuses_only_what_it_lists_and_goes_stale(command, judged, own, tmp_path):
    scenarios, path = own(GOOD + BAD), tmp_path / "known.yaml"
    assert (await command("run", *OWN, "--write-baseline", "known.yaml")).status == 0
    assert baseline.read(path).causes == {"own.rule [chat] own/bad, /model": "own/bad [chat, plain, http]"}
    assert (await command("run", *OWN, "--baseline", "known.yaml", "-x")).status == 0

    async def verdict(text, only="own/"):
        own(text)
        results = await judged(only, scenarios=scenarios, baseline=str(path))
        return results.verdict, results.reasons[:1]

    assert await verdict(GOOD + BAD, only="own/good") == ("conforms", [])
    assert await verdict(BAD + BAD.replace("bad", "new")) == ("fails", [])
    stale = "stale baseline entry: own.rule [chat] own/bad, /model no longer fails"
    assert await verdict(GOOD.replace("good", "bad")) == ("fails", [stale])
    assert await verdict(GOOD) == ("fails", [stale])


def test_the_manuals_baseline_is_one(tmp_path):
    (tmp_path / "baseline.yaml").write_text(blocks("docs/gating.md", "yaml")[0])
    assert baseline.read(tmp_path / "baseline.yaml").causes.keys() == {"chat.shape [chat] /created"}


async def test_xdist_workers_share_a_target_named_in_the_environment(command, server, written):
    environment = {
        "WETCHECK_BASE_URL": server.url,
        "WETCHECK_API_KEY": server.key,
        "WETCHECK_CONTROL_TOKEN": server.token,
    }
    ran = await command(
        "run", "-n", "2", "-k", "endpoints/ or availability/", "-m", "chat and plain", "--via", "http", env=environment
    )
    assert ran.status == 0, ran.output
    assert {(case["api"], case["outcome"]) for case in written()["cases"]} == {("chat", "pass")}
    assert len(written()["cases"]) > 5


async def test_an_id_that_two_workers_each_get_once_is_repeated(command, front, server, own, written):
    async def one_id(request, forward):
        return web.json_response(json.loads((await forward()).body) | {"id": "same"})

    own("".join(f"- {{id: {name}, covers: [own.rule], apis: [chat], stream: false}}\n" for name in "ab"))
    target = ["--base-url", await front(one_id), "--api-key", server.key, "--operator", "model"]
    assert (await command("run", *target, *OWN, "-n", "2")).status == 1
    assert [each["requirement"] for case in written()["cases"] for each in case["findings"]] == ["ids.unique"]


async def test_pytest_itself_runs_the_catalog_with_file_and_line(command, own):
    own(GOOD + BAD)
    flags = ["--wetcheck", "--wetcheck-scenarios", "own.yaml", "--wetcheck-via=http", "-k", "own.rule"]
    ran = await command(*flags, "-p", "no:schemathesis", module="pytest")
    assert ran.status == 1
    assert "own.yaml:4" in ran.output
    assert "2 failed, 2 passed" in ran.output


async def test_an_unrelated_pytest_run_is_left_alone(command, tmp_path):
    (tmp_path / "scenarios").mkdir()
    (tmp_path / "scenarios" / "test_theirs.yaml").write_text("- not ours")
    (tmp_path / "test_theirs.py").write_text(
        "import sys\ndef test_it():\n"
        "    assert not {'wetcheck_server', 'aiohttp', 'openai', 'msgspec'} & set(sys.modules)\n"
    )
    ran = await command("-p", "no:schemathesis", module="pytest", env={"WETCHECK_BASE_URL": "not a URL"})
    assert (ran.status, "1 passed in" in ran.output) == (0, True)
    assert not (tmp_path / "wetcheck-results").exists()


async def test_the_users_own_folders_and_pytest_settings_have_no_part_in_a_run(command, tmp_path):
    for folder in ("scenarios", "reports"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "__init__.py").write_text("raise SystemExit(9)")
    (tmp_path / "conftest.py").write_text("raise SystemExit(9)")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    ran = await command("run", "-k", "endpoints/", "--via", "http", env={"PYTEST_ADDOPTS": "--nor-this"})
    assert ran.status == 0, ran.output


async def test_selecting_nothing_is_not_green(command, written):
    ran = await command("run", "-k", "no-such-case", "--via", "http")
    assert (ran.status, written()["reasons"]) == (3, ["nothing was judged"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--base-url", "localhost:8080"], "is not an http:// or https:// URL"),
        (["--base-url", ""], "is not an http:// or https:// URL"),
        (["--base-url", "http://xn--a.invalid", "--dry-run"], "Error: --base-url: "),
        (["--write-baseline", "."], "Error: .: "),
        (["--profile", "olama"], "did you mean `ollama`?"),
        (["--base-url", "http://127.0.0.1:1", "--operator", "nowhere:Console"], "No module named 'nowhere'"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, cause, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    ran = CliRunner().invoke(main, ["run", *arguments])
    assert (ran.exit_code, cause in ran.output) == (2, True), ran.output


async def test_a_selection_that_pytest_cannot_read_exits_with_2(command):
    ran = await command("run", "--via", "http", "-k", "and and")
    assert (ran.status, "Wrong expression" in ran.output) == (2, True), ran.output


async def test_a_dry_run_lists_the_requests_and_sends_none(command, server):
    visits = []
    server.observers.append(visits.append)
    ran = await command("run", "--base-url", server.url, "--operator", "model", "--dry-run")
    assert (ran.status, visits) == (0, [])
    assert f"POST {server.url}/v1/messages " in ran.output


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
async def test_an_interrupted_run_writes_its_results_so_far(launch, front, server, own, written, sent):
    stuck = asyncio.Event()

    async def stalling(request, forward):
        if b"stream" not in await request.read():
            return await forward()
        stuck.set()
        await asyncio.Event().wait()
        return web.Response()

    own(GOOD)
    target = ["--base-url", await front(stalling), "--api-key", server.key, "--operator", "model"]
    process = await launch("wetcheck", "run", *target, *OWN, "--concurrency", "1")
    await stuck.wait()
    process.send_signal(sent)
    output, _ = await process.communicate()
    assert (process.returncode, b"Traceback" in output) == (3, False)
    assert (written()["complete"], written()["reasons"]) == (False, ["interrupted"])
    assert [case["outcome"] for case in written()["cases"]] == ["pass"]


def test_list_and_explain():
    def output(*arguments):
        return CliRunner().invoke(main, arguments).output

    assert "endpoints/chat " in output("list")
    assert "tools.choice.named " in output("list", "requirements")
    assert "Level: must" in output("explain", "endpoint.chat")
    assert "scenarios/endpoints.yaml:" in output("explain", "endpoint.chat")
    assert "did you mean `endpoint.chat`?" in output("explain", "endpoint.chats")
