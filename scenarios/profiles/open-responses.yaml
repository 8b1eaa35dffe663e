title: Open Responses
claims:
  - source: &text The Open Responses specification of 2026-04-24, and its OpenAPI document
    basis: read
    text: It defines POST /v1/responses, and no list of models. A server may add fields, and types that have its prefix.
apis: [responses]
requires: [wire, metered, core, vendor, open-responses]
unsupported:
  open-responses.offers.*:
    source: *text
    basis: read
    text: A server may go without a WebSocket, compaction and storage.
levels:
  # It has its own shapes, demands [DONE], and makes an error's code and param optional.
  responses.shape*: "off"
  stream.no-done: "off"
  errors.openai.fields: "off"
  responses.stream.sequence-step: "off"
  # Any text may be the reason why a Response is incomplete, so open-responses.token-limit stands in for this.
  field.max_output_tokens: "off"
  # These are OpenAI's own.
  tools.custom: "off"
  "*.namespace": "off"
  responses.stream.hosted: "off"
  sdk.*: should
  # It does not say that keys are checked, or which requests are refused. Its schema requires neither model nor input.
  auth.missing: should
  auth.wrong: should
  request.*: should
  request.required*: "off"
  tools.history.*: should
  tools.choice.undefined: should
  # Their scenarios send `user` and `json_object`, which its requests do not have.
  accepts.hints: should
  field.text.format: should
  # The scenario's reasoning item has an invented id, which a server that stores items may look up.
  accepts.reasoning-item: "off"
