summary: What every provider with a real model has, and Wetware has not.
extends: [base/formats]
endpoints: {chat: ai-client}
features:
  any_key: ours
  both_credentials: ours
  usage: openai-openapi
  truncation: openai-openapi
  refusal: openai-openapi
  text_with_calls: openai-openapi
  empty_reply: openai-openapi
  full_schema: openai-openapi
  remote_images: openai-openapi
# Set above what the vendors take, so that the mock refuses no request for its size that they would accept.
limits:
  request_bytes: 33554432
  prompt_bytes: 33554432
  reply_bytes: 4194304
  hint_bytes: 1048576
  description_bytes: 1048576
  schema_bytes: 1048576
  grammar_bytes: 1048576
  tools: 4096
  calls: 128
  image_pixels: 268435456
fields:
  responses:
    include: &repeated {use: honour, source: openai-openapi}
    max_tool_calls: *repeated
    prompt_cache_key: *repeated
    prompt_cache_retention: *repeated
    safety_identifier: *repeated
    service_tier: *repeated
    truncation: *repeated
    user: *repeated
replies:
  response:
    frequency_penalty: 0.0
    max_tool_calls: null
    presence_penalty: 0.0
    prompt_cache_key: null
    safety_identifier: null
    service_tier: default
    temperature: 1.0
    top_logprobs: 0
    top_p: 1.0
    truncation: disabled
    user: null
  function_tool: {description: null}
