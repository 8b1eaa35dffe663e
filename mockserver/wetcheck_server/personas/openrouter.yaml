summary: OpenRouter.
extends: [base/compatible]
sources:
  traffic: {title: "Exchanges with OpenRouter in 2026, recorded by pydantic-ai and RubyLLM", how: recorded}
prefix: /api/v1
endpoints: {responses: traffic, embeddings: traffic}
features: {thinking: traffic, reasoning_field: traffic, documents: traffic, hosted_tools: traffic, loose_chat: traffic}
replies:
  chat: {provider: wetcheck, system_fingerprint: null}
  chat_choice: {native_finish_reason: null}
  chat_message: {reasoning: null}
  chat_usage:
    cost: 0
    is_byok: false
    prompt_tokens_details: {cached_tokens: 0, cache_write_tokens: 0, audio_tokens: 0, video_tokens: 0}
    completion_tokens_details: {reasoning_tokens: 0, image_tokens: 0, audio_tokens: 0}
    cost_details:
      {upstream_inference_cost: 0, upstream_inference_prompt_cost: 0, upstream_inference_completions_cost: 0}
