"""Arguments for an operator to start from. They go to the page as text, since JavaScript would round numbers."""

import msgspec
from msgspec import Raw

from wetcheck_server.operators.schema_example import make_arguments, make_json
from wetcheck_server.turn import Tool


def skeletons(tool: Tool) -> dict[str, str]:
    """One with the `required` properties, and one with `all` of them."""
    schema = msgspec.json.decode(tool.parameters, type=dict[str, Raw] | None) or {}
    every_name = Raw(msgspec.json.encode(list(tool.schema.get("properties", ()))))
    return {
        "required": msgspec.json.format(make_arguments(tool)),
        "all": msgspec.json.format(make_json(msgspec.json.encode(schema | {"required": every_name}))),
    }
