"""The basic scenarios. Each sends the plainest request of its kind, and the others build on them."""

from typing import NamedTuple


class Basic(NamedTuple):
    requirement: str
    stream: bool = False
    sends: str = ""  # a pattern that the body of a request matches if it builds on this one


TOOLS = '"tools"'
_RESULTS = '"tool_call_id"|"function_call_output"|"tool_result"'
_IMAGE = '"(image|image_url|input_image)"'
# In order: a scenario builds on those before it.
PLAIN = {
    "endpoints/chat": Basic("endpoint.chat"),
    "endpoints/responses": Basic("endpoint.responses"),
    "endpoints/messages": Basic("endpoint.messages"),
    "endpoints/count-tokens": Basic("endpoint.count_tokens"),
    "endpoints/models": Basic("endpoint.models"),
    "embeddings/text": Basic("endpoint.embeddings"),
    "streaming/text": Basic("stream.text", stream=True),
    "tools/call": Basic("tools.call", sends=TOOLS),
    "streaming/function-call": Basic("stream.calls", stream=True, sends=TOOLS),
}
# Each of these adds one thing to a basic request. It blocks only requests that have that thing and get the same error.
ONE_MORE = {
    "fields/max-tokens": Basic("field.max_tokens", sends='"max_tokens"'),
    "fields/max-completion-tokens": Basic("field.max_completion_tokens", sends='"max_completion_tokens"'),
    "fields/max-output-tokens": Basic("field.max_output_tokens", sends='"max_output_tokens"'),
    "parameters/sampling": Basic("accepts.sampling", sends='"temperature"'),
    "text/system": Basic("roles.system", sends='"system"'),
    "text/developer": Basic("roles.developer", sends='"developer"'),
    "text/parts": Basic("text.parts", sends=r'"content": ?\['),
    "text/history": Basic("history.turns", sends='"assistant"'),
    "text/own-reply-as-history": Basic("history.turns", sends='"assistant"'),
    "tools/history": Basic("tools.round-trip", sends=_RESULTS),
    "tools/round-trip": Basic("tools.round-trip", sends=f'{_RESULTS}|"custom_tool_call_output"'),
    "tools/choice-none": Basic("tools.choice.none", sends='"tool_choice": ?(\\{"type": ?)?"none"'),
    "tools/choice-required": Basic("tools.choice.required", sends='"tool_choice": ?("required"|\\{"type": ?"any")'),
    "tools/choice-named": Basic("tools.choice.named", sends='"tool_choice": ?\\{[^}]*"name"'),
    "usage/streamed": Basic("usage.counted", stream=True, sends='"include_usage"'),
    "images/inline": Basic("wetware.images.inline", sends=_IMAGE),
    "custom-tools/round-trip": Basic("wetware.custom.call", sends='"type": ?"custom"'),
    "namespaces/round-trip": Basic("wetware.namespace.call", sends='"type": ?"namespace"'),
}
BASIC = PLAIN | ONE_MORE
