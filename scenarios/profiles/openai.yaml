title: OpenAI
claims:
  - source: "ai_client documentation: Portability"
    text: It serves chat, embeddings and models.
  - source: OpenAI's OpenAPI document of 2026-08-21
    text: It serves Responses, takes a bearer token, and has deprecated max_tokens for max_completion_tokens.
  - source: Recorded exchanges with OpenAI, March 2025
    text: An invalid request gets status 400, and an unknown model 404.
apis: [chat, responses, models, embeddings]
requires: [wire, metered, core, vendor, openai]
token_field: max_completion_tokens
levels:
  request.range: must
  status.*: must
  auth.status: must
  embeddings.tokens: must
  # The scenario's reasoning item has an invented id, which a server that stores items may look up.
  accepts.reasoning-item: "off"
