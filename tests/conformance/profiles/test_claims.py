import pytest
import yaml

from wetcheck.catalog import BUNDLED, ledger, profile
from wetcheck.judge.judgement import Breach
from wetcheck.outcome.grading import Grader


@pytest.mark.parametrize("name", profile.names())
def test_each_bundled_claim_states_its_basis(name):
    file = yaml.safe_load((BUNDLED / "profiles" / f"{name}.yaml").read_text(encoding="utf-8"))
    claims = [*file.get("claims", []), *file.get("unsupported", {}).values()]
    assert [claim for claim in claims if claim.get("basis") not in ("measured", "recorded", "read")] == []


def test_a_profile_of_version_1_still_loads(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(
        "version: 1\nextends: vllm\nclaims: [{source: A}]\nunsupported: {field.n: {source: B, text: No n.}}"
    )
    gap = profile.load(str(path)).gap("field.n")
    assert (gap.source, gap.basis, gap.text) == ("B", "read", "No n.")


@pytest.mark.parametrize(
    ("where", "outcome"),
    [
        ("/choices/0/message/tool_calls/1/type", "unsupported"),
        ("event 3, /choices/0/delta/content", "unsupported"),
        ("/choices/0/message/tool_calls/1/function", "fail"),
    ],
)
def test_a_gap_in_some_fields_excuses_those_and_what_follows_from_them(where, outcome):
    grader = Grader(profile.load("mistral"), ledger.bundled())
    breaches = [Breach("chat.shape", "it is wrong", where), Breach("sdk.reads-reply", "the SDK crashed")]
    assert grader.outcome(grader.findings("tools/call", "chat", [(0, each) for each in breaches])) == outcome
