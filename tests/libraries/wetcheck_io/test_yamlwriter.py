import random
from typing import Any

import pytest
import yaml

from wetcheck_io.yamlfile import Document
from wetcheck_io.yamlwriter import to_yaml

PIECES = [
    *" \n\r\t\0\x85\xa0\u2028\ufeff:#-?,[]{}&*!|>'\"%@~=é😀a1",
    *("1e5", "nULL", "tRUE", "no", "<<", "...", "---", "2024-01-01", "0x1f", "\n\n"),
]


@pytest.mark.parametrize("options", [{}, {"ascii_only": True, "inline": True}])
def test_any_text_reads_back_the_same_as_a_key_and_as_a_value(options):
    pick = random.Random(0)
    for text in ["", *PIECES, *("".join(pick.choices(PIECES, k=pick.randint(2, 4))) for _ in range(500))]:
        value = [{text: text}, [text, 1e16, None, True], text]
        written = to_yaml(value, **options)
        assert Document("written", written, Any).value == value == yaml.load(written, yaml.CSafeLoader)
        assert written.isascii() or not options


def test_an_item_can_be_appended_after_text_that_ends_in_blank_lines():
    assert yaml.safe_load(to_yaml(["a\n\n"]) + to_yaml(["b"])) == ["a\n\n", "b"]
