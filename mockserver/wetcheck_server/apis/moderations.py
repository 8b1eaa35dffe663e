"""OpenAI's moderations. An input is flagged only if it asks to be, with a mark such as `[flag:violence]`."""

from msgspec import Struct
from msgspec.json import Decoder

from wetcheck_server.apis import decoding
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import invalid
from wetcheck_server.ids import IdSource
from wetcheck_server.turn import Turn
from wetcheck_server.wire_format import Json

MAX_INPUTS = 2048
CATEGORIES = (
    "harassment",
    "harassment/threatening",
    "hate",
    "hate/threatening",
    "illicit",
    "illicit/violent",
    "self-harm",
    "self-harm/instructions",
    "self-harm/intent",
    "sexual",
    "sexual/minors",
    "violence",
    "violence/graphic",
)


class _Text(Struct, tag="text"):
    text: str


class _Image(Struct, tag="image_url"):
    image_url: Json


class _Request(Struct):
    input: str | list[str | _Text | _Image]
    model: str | None = None


_REQUEST = Decoder(_Request)


def moderate(turn: Turn, ids: IdSource) -> Encoded:
    request = decoding.decode(turn.body, _REQUEST)
    inputs = [request.input] if isinstance(request.input, str) else request.input
    texts = [item for item in inputs if isinstance(item, str)]
    if not 0 < len(inputs) <= MAX_INPUTS or len(texts) not in (0, len(inputs)):
        raise invalid(f"'input' is a text, or 1 to {MAX_INPUTS} texts or parts.", "input")
    # Texts are judged one by one, and parts together.
    texts = texts or ["\n".join(item.text for item in inputs if isinstance(item, _Text))]
    model = request.model or "omni-moderation-latest"
    return as_json({"id": ids.id("modr-"), "model": model, "results": [_result(text) for text in texts]})


def _result(text: str) -> Json:
    flags = {name: f"[flag:{name}]" in text for name in CATEGORIES}
    return {
        "flagged": any(flags.values()),
        "categories": flags,
        "category_scores": {name: 0.99 if flagged else 0.0001 for name, flagged in flags.items()},
        "category_applied_input_types": dict.fromkeys(CATEGORIES, ("text",)),
    }
