title: Wetware
apis: [chat, responses, messages, count_tokens, models]
requires: [wire, core, wetware]
human: true
model: moses
anthropic_version: 2023-06-01
# Wetware has no aliases: a model is listed and retrieved under the id that calls it.
# Its documentation does not speak of `n`, and never demands `max_tokens`, which only guides the operator.
levels: {models.listed: must, models.same-id: must, params.n: should, request.required.max-tokens: assumed}
limits:
  tools: 64
  calls: 8
  description_bytes: 16384
  schema_bytes: 16384
  grammar_bytes: 16384
  schema_depth: 16
  schema_nodes: 256
  number_bytes: 128
  request_bytes: 262144
reference_limits:
  prompt_bytes: 262144
  reply_bytes: 65536
