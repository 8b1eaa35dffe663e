"""What the fuzzer starts from, and what it has found, passes its checks."""

from pathlib import Path

import pytest

from benchmarks.fuzz_targets import PARSERS


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("finds").iterdir()), ids=lambda path: path.name)
def test_a_find_stays_fixed(path):
    PARSERS[path.name.partition("-")[0]].check(path.read_bytes())


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_passes_its_first_seed(name):
    PARSERS[name].check(PARSERS[name].seeds()[0])
