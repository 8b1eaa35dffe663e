title: OpenRouter
compatible: true
claims:
  - source: &portability "ai_client documentation: Portability"
    text: It serves chat and models.
  - source: &overview "OpenRouter API reference: Overview"
    text: Its base URL ends in /api/v1. It ignores a field that the chosen model lacks.
apis: [chat, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  request.required.model: {source: *overview, text: A request that names no model gets the user's default.}
  endpoint.embeddings: {source: *portability, text: It has no embeddings.}
  errors.openai.*: {source: "OpenRouter API reference: Errors", text: An error has a numeric code and no type.}
# Whether these work depends on the model.
levels:
  field.n: should
  params.n: should
  "*logprobs": should
  field.logit_bias: should
  field.json_*: should
  output.json*: should
