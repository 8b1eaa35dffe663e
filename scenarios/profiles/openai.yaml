title: OpenAI
claims:
  - source: OpenAI's OpenAPI document of 2026-08-21
    basis: read
    text: >-
      It serves chat, Responses, embeddings and models, takes a bearer token, and has deprecated max_tokens for
      max_completion_tokens.
  - source: "Exchanges recorded by FauxpenAI-spec, March 2025"
    basis: recorded
    text: An invalid request gets status 400, and an unknown model on chat 404.
  - source: "Exchanges recorded by pydantic-ai and OpenLLMetry, up to August 2026"
    basis: recorded
    text: >-
      An unknown model on Responses gets 400. A choice may have no logprobs. Tools are echoed in another order, and a
      deferred one is called in a namespace of its own name.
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
