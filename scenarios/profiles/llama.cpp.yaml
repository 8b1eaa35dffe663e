title: llama.cpp
compatible: true
claims:
  - source: "ai_client documentation: Portability"
    basis: read
    text: It serves chat, embeddings and models.
  - source: &readme "llama.cpp: tools/server/README.md"
    basis: measured
    text: It also serves Responses, Messages and count_tokens. It checks a key only if started with --api-key.
apis: [chat, responses, messages, count_tokens, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  request.required.max-tokens: {source: *readme, basis: measured, text: Messages has a default for max_tokens.}
levels:
  # Its examples name any model, whichever one is loaded.
  request.model: should
  models.retrieve.unknown: should
  # It documents the list of models, and no way to retrieve one.
  models.retrieve: should
