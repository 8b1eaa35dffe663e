import random

import pytest

from benchmarks.faults_field import score
from benchmarks.field_faults import FAULTS

# A held or abandoned stream takes seconds to be sure of, and has tests of its own.
QUICK = [name for name, fault in FAULTS.items() if fault.setting == "gateway" and fault.kind != "time"]


@pytest.mark.parametrize("name", [*random.Random(1).sample(QUICK, 3), "output-schema-keys-sorted"])
async def test_a_fault_from_a_public_report_fails_the_run(name):
    assert (await score(FAULTS[name])).fails_the_run
