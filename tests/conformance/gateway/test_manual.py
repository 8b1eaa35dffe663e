import pytest

from tests.pages import blocks
from tests.playing import results_of
from wetcheck.catalog import files
from wetcheck.planning.options import Options
from wetcheck_io.errors import InputError


async def test_the_manuals_scenarios_pass_with_nothing_in_between(tmp_path):
    (tmp_path / "own.yaml").write_text(blocks("docs/gateways.md", "yaml")[0])
    results = await results_of(Options(profile="gateway", scenarios=(str(tmp_path),)), "own/")
    assert [case.outcome for case in results.cases] == ["pass"] * 5


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("upstream: {text: A.}, operator: silent", "only one of them"),
        ("expect: {arrives: whole}", "needs `upstream`"),
        ("upstream: {split: 0}", "split"),
        ("upstream: {steped: true}", "stepped"),
    ],
)
def test_a_mistake_in_an_upstream_block_is_named(tmp_path, keys, cause):
    (tmp_path / "own.yaml").write_text(f"scenarios: [{{id: a, covers: [gateway.splits], {keys}}}]")
    with pytest.raises(InputError, match=cause):
        files.load([tmp_path])
