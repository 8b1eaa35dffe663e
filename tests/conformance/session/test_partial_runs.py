"""Only a whole run is complete, and nothing that the user asked for is dropped in silence."""

import json

import pytest
from click.testing import CliRunner

from wetcheck.cli import main
from wetcheck.planning import unused
from wetcheck.planning.click_options import misspelt_variables
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.report import badge
from wetcheck_io.errors import InputError

KEY = "sk-live-7c1f09aa52e4b6d8830f"
URL = "http://127.0.0.1:1"


async def test_a_whole_run_is_complete_and_a_selection_says_what_it_is(judged):
    whole, part = await judged("", operator="none"), await judged("", operator="none", api=("chat",))
    assert (whole.complete, whole.selection) == (True, "")
    assert (part.verdict, part.complete, part.selection) == ("conforms", False, f"--api chat: {len(part.cases)} cases")
    assert "partial" in badge.render(part).lower()


@pytest.mark.parametrize(("via", "narrowed_by"), [("http", ""), ("all", ""), ("openai", "--via openai")])
def test_a_driver_that_cannot_send_everything_makes_a_run_partial(via, narrowed_by):
    assert Plan(Options(via=(via,))).narrowed_by == narrowed_by


async def test_the_last_failed_cases_are_a_partial_run(command, own, tmp_path):
    scenario = "- {id: one, covers: [own.rule], apis: [chat], expect: {fields: {/model: MODEL}}}"
    arguments = ["run", "--scenarios", *own(scenario), "--via", "http"]
    assert (await command(*arguments, "-k", "own.rule")).status == 1
    own(scenario.replace("MODEL", "moses"))
    assert (await command(*arguments, "--lf")).status == 0
    written = json.loads((tmp_path / "wetcheck-results/results.json").read_text())
    assert (written["complete"], written["selection"].split(" of ")[0]) == (False, "--lf: 2")


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("covers: [field.seed, own.rule], apis: [chat]", "does not require `field.seed`"),
        ("covers: [own.rule], apis: [embeddings]", "does not serve embeddings"),
        ("covers: [own.rule], apis: [chat], via: [openai]", "none of this run's drivers"),
    ],
)
async def test_a_scenario_of_the_users_that_cannot_run_is_named_as_skipped(judged, own, rest, reason):
    (case,) = (await judged("own/", scenarios=own(f"- {{id: one, {rest}}}"))).cases
    assert (case.outcome, reason in case.note) == ("skipped", True)


def test_a_refused_variant_takes_no_operator(own):
    with pytest.raises(InputError, match=r"own.yaml:3.*takes no `operator`"):
        Plan(Options(scenarios=own("- {id: one, covers: [own.rule], refuse: {bad: {operator: [{text: Hi}]}}}")))


@pytest.mark.parametrize(
    ("rest", "named"),
    [
        ("refusal: {status: 400}", "`refusal`"),
        ("then: [{lift: true}]", "`lift`"),
        ("expect: {same: [ids]}", "`same`"),
        ("expect: {for: field.seed, text: Hi}", "`field.seed`"),
        ("apis: [chat], send: {responses: {store: false}}", "`responses`"),
        ("apis: [chat], expect: {apis: [messages], text: Hi}", "`expect`"),
        ("send: {raw: '{}', user: Hi}", "`user`"),
        ("operator: [{text: One}, {text: Two}]", "never made"),
        ("operator: unseen, expect: {status: 400, seen: {/model: moses}}", "`seen`"),
        ("send: {history: [{user: Hi, assistant: Hello}]}", "several roles"),
    ],
)
def test_a_key_that_has_no_effect_is_named_with_its_line(own, rest, named):
    (warning,) = unused.warnings(
        Plan(Options(scenarios=own(f"- {{id: one, covers: [own.rule], {rest}}}"), via=("http",)))
    )
    assert "own.yaml:3: " in warning
    assert named in warning


@pytest.mark.parametrize(
    ("given", "flag"),
    [
        ({"control_token": "token"}, "--control-token"),
        ({"embedding_model": "small"}, "--embedding-model"),
        ({"api": ("chat", "ollama")}, "--api ollama"),
        ({"api": ("chat",), "via": ("http", "anthropic")}, "--via anthropic"),
        ({"allow_pull": True}, "--allow-pull"),
    ],
)
def test_an_option_that_has_no_effect_is_named(given, flag):
    (warning,) = unused.warnings(Plan(Options(base_url=URL, operator="model", **given)))
    assert warning.startswith(f"{flag} has no effect")


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["--api-key", KEY], {}, "--api-key needs a target"),
        ([], {"WETCHECK_API_KEY": KEY, "BASE_URL": URL}, "--api-key needs a target"),
        (["--operator", "none"], {}, "--operator needs a target"),
        (["--control-token", KEY], {}, "--control-token needs a target"),
        *(
            ([], {name: URL}, name)
            for name in ("WETCHECK_BASEURL", "WETCHECK_URL", "WETCHEK_BASE_URL", "wetcheck_base_url")
        ),
        (["--operator", "model"], {"WETCHECK_BASE_ULR": URL}, "WETCHECK_BASE_ULR"),
        *((["--base-url", url], {}, "--base-url") for url in (f"user:{KEY}@host", f"http://user:{KEY}/", KEY)),
    ],
)
def test_the_embedded_server_never_stands_in_for_a_target(arguments, variables, cause, monkeypatch):
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    ran = CliRunner().invoke(main, ["run", "--dry-run", *arguments], env=variables)
    assert (ran.exit_code, cause in ran.output, KEY in ran.output) == (2, True, False), ran.output


def test_only_a_variable_that_looks_like_one_of_ours_is_taken_for_misspelt(monkeypatch):
    for name in ("BASELINES", "REPOSITORY", "CONSOLE_PASSWORD", "CONSOLE_TOKEN", "CONSOLE_URL", "DATA_DIR", "SHARED"):
        monkeypatch.setenv(f"WETCHECK_{name}", "set")
    assert list(misspelt_variables()) == [("WETCHECK_BASELINES", "WETCHECK_BASELINE")]


async def test_an_option_of_the_plugin_needs_the_flag_that_turns_it_on(command):
    ran = await command("--wetcheck-base-url", URL, "-p", "no:schemathesis", module="pytest")
    assert (ran.status, "--wetcheck-base-url needs --wetcheck" in ran.output) == (pytest.ExitCode.USAGE_ERROR, True)
