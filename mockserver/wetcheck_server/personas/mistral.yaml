summary: Mistral.
extends: [base/compatible]
sources:
  traffic: {title: "Exchanges with Mistral up to 2026, recorded by pydantic-ai, RubyLLM and OpenLLMetry", how: recorded}
  mistral-sdk: {title: "The request types of Mistral's Python SDK 3.14.0", how: read}
endpoints: {embeddings: traffic}
features: {unknown_fields: null, documents: traffic, loose_chat: traffic}
fields:
  chat:
    max_completion_tokens: &unknown {use: refuse, source: mistral-sdk}
    seed: *unknown
    logit_bias: *unknown
    store: *unknown
    user: *unknown
    guardrails: &own {use: ignore, source: mistral-sdk}
    min_tokens: *own
    prompt_logprobs: *own
    prompt_mode: *own
    random_seed: *own
    repetition_penalty: *own
    safe_prompt: *own
    top_k: *own
    top_prompt_logprobs: *own
    watermarking: *own
replies:
  chat_message: {tool_calls: null}
