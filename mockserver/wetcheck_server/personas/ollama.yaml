summary: Ollama, with its native API.
extends: [base/local]
sources:
  ollama: {title: Ollama 0.24.0, how: measured}
endpoints: {responses: ollama, messages: ollama, completions: ollama, ollama: ollama-openapi}
features: {no_auth: ollama, reasoning_field: ours}
fields:
  chat:
    tool_choice: &ignored {use: ignore, source: ollama}
    n: *ignored
    logit_bias: *ignored
    max_completion_tokens: *ignored
    user: {use: ignore, source: ai-client}
  responses:
    tool_choice: *ignored
    previous_response_id: *ignored
  messages:
    tool_choice: *ignored
replies:
  chat: {system_fingerprint: fp_ollama}
