summary: Groq.
extends: [base/compatible]
sources:
  groq: {title: "Groq's documentation: OpenAI Compatibility", how: read}
  groq-sdk: {title: "The request types of Groq's Python SDK 1.7.0", how: read}
prefix: /openai/v1
endpoints: {responses: groq}
features: {thinking: ours, reasoning_field: groq-sdk, unknown_fields: null}
fields:
  chat:
    logprobs: {only: [false], source: ai-client}
    top_logprobs: &refused {use: refuse, source: ai-client}
    logit_bias: *refused
    n: {only: [1], source: groq}
    reasoning_effort: {values: [none, default, low, medium, high], source: groq-sdk}
    service_tier: {values: [auto, on_demand, flex, performance], source: groq-sdk}
    citation_options: &own {use: ignore, source: groq-sdk}
    compound_custom: *own
    disable_tool_validation: *own
    documents: *own
    exclude_domains: *own
    include_domains: *own
    include_reasoning: *own
    reasoning_format: *own
    search_settings: *own
replies:
  chat: {system_fingerprint: fp_0000000000, x_groq: {id: req_0000000000}}
  chat_usage: {queue_time: 0.001, prompt_time: 0.001, completion_time: 0.001, total_time: 0.002}
