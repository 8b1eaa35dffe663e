import json

import jsonschema
import yaml

from docs import generate
from tests.pages import blocks


def test_the_generated_pages_and_schemas_are_current():
    stale = [path for path, text in generate.files().items() if (generate.DOCS / path).read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


def test_the_scenario_schema_takes_the_manuals_example_and_refuses_a_typo():
    example = blocks("docs/scenarios.md", "yaml")[0]
    validator = jsonschema.Draft202012Validator(json.loads((generate.DOCS / "schemas/scenarios.json").read_bytes()))
    assert validator.is_valid(yaml.safe_load(example))
    assert not validator.is_valid(yaml.safe_load(example.replace("covers:", "cover:")))
