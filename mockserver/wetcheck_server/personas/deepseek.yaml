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
