import json
import re
import shlex

from aiohttp.test_utils import unused_port

from tests.pages import blocks
from wetcheck.commands.fuzz import PROPERTIES


def bodies(server):
    sent = [re.sub(rb"wc[0-9a-f]{10}", b"", visit.body) for visit in server.visits]
    server.visits.clear()
    return sent


def test_the_manuals_first_command_tries_each_property_on_the_embedded_server(fuzz, tmp_path):
    program, name, *flags = shlex.split(blocks("docs/fuzz.md", "sh")[0].splitlines()[0], comments=True)
    assert (program, name) == ("wetcheck", "fuzz")
    result = fuzz(*flags, "--examples=3")
    assert result.status == 0, result.output
    assert re.findall(r"(\w+) +\d examples?: \d+ pass$", result.output, re.MULTILINE) == list(PROPERTIES)
    assert [path.name for path in tmp_path.rglob("*")] == ["wetcheck-results"]


def test_a_seed_gives_the_same_requests_again(fuzz, server):
    def sent(seed):
        assert fuzz(*server.controlled, "--only=histories", "--examples=5", f"--seed={seed}").status == 0
        return sorted(bodies(server))

    assert sent(7) == sent(7) != sent(8)


def test_the_time_bound_ends_a_property_early(fuzz, server):
    result = fuzz(*server.controlled, "--only=unicode", "--examples=1000000", "--seconds=0.000001")
    assert "unicode      1 example: 1 pass" in result.output


def test_with_no_operator_named_nobody_is_paged_and_the_run_is_not_green(fuzz, server):
    result = fuzz(*server.flags, "--examples=15")
    assert result.status == 3
    assert "say who answers with --operator" in result.output
    assert "unicode      skipped: it would reach the operator" in result.output
    assert len(server.visits) > 30
    assert [json.loads(visit.body) for visit in server.visits if visit.turn] == []


def test_a_script_cannot_answer_schemathesis_so_its_requests_reach_no_operator(fuzz, server):
    assert fuzz(*server.controlled, "--only=openapi", "--examples=100").status == 0
    assert any(visit.error and visit.error.code == "model_not_found" for visit in server.visits)
    assert not any(visit.turn for visit in server.visits)


def test_a_run_that_could_play_nothing_is_not_green(fuzz, server):
    result = fuzz(*server.flags, "--operator=none", "--only=arguments")
    assert (result.status, "nothing was judged" in result.output) == (3, True)


def test_a_closed_port_gives_one_message(fuzz):
    result = fuzz("--base-url", f"http://127.0.0.1:{unused_port()}", "--operator=model")
    assert result.status == 3
    assert len(result.output.splitlines()) == 2


def test_a_wrong_key_is_named_and_not_shown(fuzz, server):
    result = fuzz("--base-url", server.url, "--api-key=sk-live-mistyped", "--operator=model")
    assert (result.status, "refused the API key" in result.output, "mistyped" in result.output) == (3, True, False)


def test_a_profile_with_no_api_to_try_is_not_green(fuzz, server, tmp_path):
    (tmp_path / "ours.yaml").write_text("extends: wetware\napis: [models]")
    result = fuzz(*server.controlled, "--profile=ours.yaml", "--only=unicode")
    assert (result.status, "nothing was judged" in result.output) == (3, True)
