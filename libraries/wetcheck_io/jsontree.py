"""Reads JSON into the nodes of `yamltree`. A YAML parser refuses some valid JSON, such as an escaped emoji."""

import json
import re
from collections.abc import Iterator

import yaml

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[][{}\n]|[^][{}\s,:]+')
_JSON_START = re.compile(r"\s*[{\[]")


def events(source: bytes | str) -> Iterator[yaml.Event] | None:
    """What a YAML parser would report for this text, or None if it is not a JSON object or array."""
    try:
        head = source[:1024]
        if isinstance(head, bytes):
            head = head.decode(json.detect_encoding(head), "ignore")
        if not _JSON_START.match(head.removeprefix("\ufeff")):
            return None
        text = source.decode(json.detect_encoding(source)) if isinstance(source, bytes) else source
        json.loads(text := text.removeprefix("\ufeff"), parse_int=str)
    except (ValueError, RecursionError):
        return None
    return _events(text)


def _events(text: str) -> Iterator[yaml.Event]:
    mark = yaml.Mark("", 0, 0, 0, None, 0)
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            mark = yaml.Mark("", 0, mark.line + 1, 0, None, 0)
        elif token in "[{":
            start = yaml.SequenceStartEvent if token == "[" else yaml.MappingStartEvent
            yield start(None, None, True, mark, mark, flow_style=True)
        elif token in "]}":
            yield yaml.CollectionEndEvent(mark, mark)
        else:
            quoted = token[0] == '"'
            value = json.loads(token) if quoted else token
            if re.search("[\ud800-\udfff]", value):
                raise yaml.MarkedYAMLError(problem="an escape gives half of a character", problem_mark=mark)
            yield yaml.ScalarEvent(None, None, (not quoted, quoted), value, mark, mark)
    yield yaml.StreamEndEvent(mark, mark)
