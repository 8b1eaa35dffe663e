summary: OpenAI.
extends: [base/stored]
sources:
  recordings: {title: "Exchanges with OpenAI in March 2025, recorded by the FauxpenAI-spec project", how: read}
  traffic: {title: "Exchanges up to August 2026, recorded by pydantic-ai, RubyLLM and OpenLLMetry", how: read}
endpoints:
  azure: ours
  compact: openai-openapi
  completions: openai-openapi
  conversations: openai-openapi
  embeddings: ai-client
  input_tokens: openai-openapi
  models: ai-client
  moderations: openai-openapi
  websocket: openai-openapi
features:
  allowed_tools: openai-openapi
  documents: openai-openapi
  full_chat: openai-openapi
  hosted_tools: openai-openapi
  json_must_be_mentioned: openai-openapi
  model_first: recordings
  strict_history: traffic
  thinking: openai-openapi
fields:
  chat:
    functions: {use: honour, type: [array], each: {type: [object]}, excludes: tool_choice, source: traffic}
    function_call:
      {use: honour, type: [string, object], fields: {name: {type: [string], required: true}}, needs: functions, source: traffic}
    max_tokens: {excludes: max_completion_tokens, source: recordings}
    metadata: {needs: store, source: recordings}
    parallel_tool_calls: {needs: tools, source: recordings}
    stream_options: {needs: stream, source: recordings}
    top_logprobs: {needs: logprobs, late_range: true, source: recordings}
  responses:
    max_output_tokens: {minimum: 16, source: openai-openapi}
    conversation:
      {use: honour, type: [string, object], fields: {id: {type: [string], required: true}}, source: openai-openapi}
    frequency_penalty: &penalty {type: [number], minimum: -2, maximum: 2, source: traffic}
    presence_penalty: *penalty
    personality: {type: [string], use: ignore, source: openai-openapi}
replies:
  chat: {service_tier: default, system_fingerprint: fp_0000000000}
  chat_message: {annotations: []}
  chat_usage:
    prompt_tokens_details: {cached_tokens: 0, audio_tokens: 0}
    completion_tokens_details:
      {reasoning_tokens: 0, audio_tokens: 0, accepted_prediction_tokens: 0, rejected_prediction_tokens: 0}
  response: {billing: {payer: developer}, moderation: null, prompt_cache_retention: null}
  function_tool: {strict: true}
