summary: OpenAI, Anthropic and Ollama on one port, for any model name.
extends: [openai, anthropic]
endpoints: {chat: ai-client, ollama: ollama-openapi}
features:
  any_model: ours
  # Clients add fields faster than a mock learns them. The openai and anthropic personas refuse what they do not know.
  unknown_fields: ours
  reasoning_field: ours
