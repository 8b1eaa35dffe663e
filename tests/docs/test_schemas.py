import json

import jsonschema
import pytest
import yaml

from tests.pages import ROOT, blocks
from wetcheck import schemas


def published(name):
    return json.loads((ROOT / "docs" / "schemas" / f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", schemas.PUBLISHED)
def test_the_published_schema_is_current(name):
    assert published(name) == json.loads(schemas.schema_text(name)), "run `make schemas`"


def test_the_scenario_schema_takes_the_manuals_example_and_refuses_a_typo():
    example = blocks("docs/scenarios.md", "yaml")[0]
    validator = jsonschema.Draft202012Validator(published("scenarios"))
    assert validator.is_valid(yaml.safe_load(example))
    assert not validator.is_valid(yaml.safe_load(example.replace("covers:", "cover:")))
