title: vLLM
compatible: true
claims:
  - source: &manual "vLLM documentation: OpenAI-Compatible Server"
    basis: read
    text: >-
      It serves chat, embeddings and models. It checks a key only if started with --api-key, ignores user, and honours
      parallel_tool_calls. One server runs one kind of model.
  - source: &code "vLLM's source: vllm/entrypoints"
    basis: read
    text: >-
      It also serves Responses, Messages and count_tokens. An error's code is its status, as a number. Thinking is in
      `reasoning`. It reads a key only as a bearer token, also on Messages.
apis: [chat, responses, messages, count_tokens, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  request.required.model: {source: *code, basis: read, text: A request that names no model gets the one that is served.}
  errors.*.envelope:
    source: *code
    basis: read
    text: 'The body of a 401 is {"error": "Unauthorized"}.'
    fields: [/error, /type]
# It has no route to retrieve one model.
levels:
  models.retrieve: should
