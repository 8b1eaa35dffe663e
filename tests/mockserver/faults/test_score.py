"""A seeded part of `python benchmarks/faults.py`."""

import random

import pytest

from benchmarks.faults_first import names_the_fault
from benchmarks.faults_harness import Harness
from wetcheck_server.faults import LIBRARY

STREAM_FAULTS = [
    name for name, fault in LIBRARY.items() if fault.applies_to.form == "stream" and not fault.applies_to.persona
]
SAMPLE = random.Random(5).sample([name for name in STREAM_FAULTS if not LIBRARY[name].applies_to.legal], 8)


@pytest.fixture(scope="module")
def harness():
    return Harness("wetware", "wetware")


@pytest.mark.parametrize("fault", [*SAMPLE, "error-unwrapped", "refuses-developer", "accepts-store", "loses-arguments"])
async def test_the_harness_catches_the_fault(harness, fault):
    assert await harness.first_finding(fault)


@pytest.mark.parametrize("fault", ["chat-finish-missing", "responses-item-id-changes", "messages-arguments-cut"])
async def test_the_fault_is_the_first_cause_of_a_report(harness, fault):
    assert names_the_fault(await harness.first_cause(fault), fault)


async def test_a_legal_variation_raises_no_alarm(harness):
    assert await harness.first_finding("legal-crlf") is None
