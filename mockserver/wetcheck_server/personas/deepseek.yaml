summary: DeepSeek.
extends: [base/compatible]
sources:
  traffic: {title: "Exchanges with DeepSeek in 2026, recorded by pydantic-ai and RubyLLM", how: recorded}
  reports: {title: Errors in public bug reports, how: read}
prefix: ""
endpoints: {responses: traffic}
features: {thinking: traffic, reasoning_content_field: traffic}
fields:
  chat:
    response_format: {fields: {type: {only: [text, json_object]}}, source: reports}
replies:
  chat: {system_fingerprint: fp_0000000000}
  chat_usage: {prompt_tokens_details: {cached_tokens: 0}, prompt_cache_hit_tokens: 0, prompt_cache_miss_tokens: 0}
