"""What is particular to one wire format, apart from its codec. The records are in `apis/formats.py`."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError

Json = dict[str, Any]


class WireFormat(Struct, kw_only=True, frozen=True):
    """Code outside `apis/` reads these fields, and never branches on `name`. The defaults are OpenAI's."""

    name: str
    """As personas, scripts and the control API spell it."""
    path: str
    path_prefix: str | None = None
    """An unknown path that begins with this is refused in this format."""
    version_header: str | None = None
    """On a path that several formats share, a request with this header is answered in this format."""
    request_id_header: str = "x-request-id"
    key_header: str | None = None
    """A header that may carry the key in place of `Authorization`."""
    key_optional: bool = False
    """Its clients may send no key. Such a request passes only on a server that accepts any key."""

    envelope: Callable[[ApiError, str | None], Json]
    """The body of an error, from the error and the request's id."""
    envelope_schema: str | None = None
    """The envelope's name in openapi.yaml."""
    no_quota: tuple[int, str | None, str] = (429, "insufficient_quota", "insufficient_quota")
    """The status, code and type of the vendor's error for an account without credit."""
    overloaded: tuple[int, str, str | None] = (503, "The server is overloaded.", None)
    """The status, message and type of the vendor's error for too much load."""
    model_first: bool = False
    """The persona feature of this name applies: a wrong model is reported before any other problem."""
    wrong_model: tuple[int, str | None] = (404, None)
    """With that feature, the status and the parameter of that error."""
    conversation_field: str = "messages"
    """The request field that a refusal names when the conversation is not valid."""
    several_prompts: bool = False
    """One request may hold several prompts, which one response answers."""
    stores_responses: bool = False
    """The vendor stores a response unless `store` is false, and `previous_response_id` continues it."""
    on_websocket: bool = False
    usage_required: bool = False
    """A reply has token counts even where the persona lacks the feature `usage`."""

    model_entry: Callable[[str, str], Json]
    """One model under /v1/models, from its name and its owner."""
    model_list: Callable[[list[Json]], Json]
    tagged_models: bool = False
    """A model's name has a tag, which is `:latest` if it is left out."""

    call_id_prefix: str = "call_"
    longest_tool_name: int = 64
    parsed_arguments: Literal["never", "unless streamed", "always"] = "never"
    """When a reply holds a call's arguments as an object, and so cannot hold broken ones."""
    custom_calls: bool = True
    text_after_calls: bool = False
    """An assistant's text may stand between its calls and their results."""
    vendor_checks_past_calls: bool = False
    """The vendor, like Wetware, refuses past arguments that are not an object."""
    vendor_longest_tool_name: int | None = None
    """Where the vendor takes longer names than Wetware."""
    vendor_merges_messages: bool = False
    """The vendor, unlike Wetware, joins consecutive messages of one role."""
    vendor_sniffs_images: bool = True
    """The vendor, unlike Wetware, goes by an image's content and not by its stated type."""
    vendor_strict_allows_optional: bool = False
    """The vendor, unlike Wetware, allows optional properties in a strict schema."""

    def encode_error(self, error: ApiError, request_id: str | None = None) -> Encoded:
        return as_json(self.envelope(error, request_id), error.status, error.headers)
