"""CI runs one Python and one Node client. With WETCHECK_ALL_CLIENTS=1 the tests install and run all ten."""

import os

import pytest

from wetcheck.catalog.clients import CLIENTS

IN_CI = ("ai_client", "openai-python", "openai-node")
needs_all = pytest.mark.skipif(not os.environ.get("WETCHECK_ALL_CLIENTS"), reason="set WETCHECK_ALL_CLIENTS=1")
EVERY = [name if name in IN_CI else pytest.param(name, marks=[pytest.mark.live, needs_all]) for name in CLIENTS]
