"""The record of each wire format."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from wetcheck_server.apis import envelopes, models
from wetcheck_server.wire_format import WireFormat

CHAT = WireFormat(
    name="chat",
    path="/v1/chat/completions",
    envelope=envelopes.openai,
    envelope_schema="OpenAIError",
    model_first=True,
    model_entry=models.openai_entry,
    model_list=models.openai_list,
)
RESPONSES = replace(
    CHAT,
    name="responses",
    path="/v1/responses",
    wrong_model=(400, "model"),
    conversation_field="input",
    stores_responses=True,
    on_websocket=True,
    text_after_calls=True,
    vendor_longest_tool_name=128,
)
COMPLETIONS = replace(
    CHAT, name="completions", path="/v1/completions", conversation_field="prompt", several_prompts=True
)
MESSAGES = WireFormat(
    name="messages",
    path="/v1/messages",
    path_prefix="/v1/messages",
    version_header="anthropic-version",
    request_id_header="request-id",
    key_header="x-api-key",
    envelope=envelopes.anthropic,
    envelope_schema="AnthropicError",
    no_quota=(402, None, "billing_error"),
    overloaded=(529, "Overloaded", "overloaded_error"),
    usage_required=True,
    model_entry=models.anthropic_entry,
    model_list=models.anthropic_list,
    call_id_prefix="toolu_",
    longest_tool_name=128,
    parsed_arguments="unless streamed",
    custom_calls=False,
    vendor_checks_past_calls=True,
    vendor_merges_messages=True,
    vendor_sniffs_images=False,
    vendor_strict_allows_optional=True,
)
OLLAMA = WireFormat(
    name="ollama",
    path="/api/chat",
    path_prefix="/api/",
    key_optional=True,
    envelope=envelopes.ollama,
    model_entry=models.openai_entry,
    model_list=models.openai_list,
    tagged_models=True,
    parsed_arguments="always",
    custom_calls=False,
)
GENERATE = replace(OLLAMA, name="generate", path="/api/generate", conversation_field="prompt")

BY_NAME = {each.name: each for each in (CHAT, RESPONSES, MESSAGES, OLLAMA, COMPLETIONS, GENERATE)}
DEFAULT = CHAT
"""For a request that shows no sign of any format."""


def by_header(headers: Mapping[str, str]) -> WireFormat:
    return next((each for each in BY_NAME.values() if each.version_header and each.version_header in headers), DEFAULT)


def by_path(path: str, served: Iterable[str] = ()) -> WireFormat | None:
    """The format that owns a path. Outside /v1, only a format whose name is in `served` can own one."""
    for each in BY_NAME.values():
        if each.path_prefix and path.startswith(each.path_prefix) and (path.startswith("/v1/") or each.name in served):
            return each
    return None
