from typing import get_args

from wetcheck.drivers.dialects import DIALECTS
from wetcheck.exchange import Api, Request
from wetcheck.judge import routes
from wetcheck.judge.formats import FORMATS


def test_every_api_has_a_wire_format_and_a_dialect():
    assert set(FORMATS) == set(DIALECTS) == set(get_args(Api))


def test_the_judge_finds_each_api_at_the_path_of_its_dialect():
    for api, dialect in DIALECTS.items():
        assert FORMATS[api] in [routes.find(Request(method, dialect.path, {}, b""))[0] for method in ("GET", "POST")]
