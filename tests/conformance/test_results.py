import json

import pytest

from tests.conformance.report.runs import case, failing, run
from wetcheck import results
from wetcheck.outcome import stored


@pytest.mark.parametrize("cases", [[], [case("a/b", note="two\nlines"), failing("a/c")]])
def test_results_are_one_json_document_with_a_case_on_each_line(tmp_path, cases):
    text = results.write(run(*cases), tmp_path).read_text(encoding="utf-8")
    assert stored.read(tmp_path) == run(*cases)
    lines = [line.removesuffix(",") for line in text.splitlines() if line.startswith('{"id":')]
    assert list(map(json.loads, lines)) == json.loads(text)["cases"]
