"""A seeded part of `python benchmarks/faults.py`."""

import random

import pytest

from benchmarks.faults_harness import Harness
from wetcheck_server.faults import LIBRARY

WIRE = [name for name, fault in LIBRARY.items() if fault.scope.form == "stream" and not fault.scope.persona]
SAMPLE = random.Random(5).sample([name for name in WIRE if not LIBRARY[name].scope.legal], 8)


@pytest.fixture(scope="module")
def harness():
    return Harness("wetware", "wetware")


@pytest.mark.parametrize("fault", [*SAMPLE, "error-unwrapped", "refuses-developer", "accepts-store", "loses-arguments"])
async def test_the_harness_catches_the_fault(harness, fault):
    assert await harness.first_finding(fault)


async def test_a_legal_variation_raises_no_alarm(harness):
    assert await harness.first_finding("legal-crlf") is None
