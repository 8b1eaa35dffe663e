title: OpenRouter
compatible: true
claims:
  - source: &overview "OpenRouter API reference: Overview"
    basis: read
    text: Its base URL ends in /api/v1. It ignores a field that the chosen model lacks.
  - source: &recorded "Exchanges recorded by pydantic-ai and RubyLLM, 2026"
    basis: recorded
    text: >-
      It serves chat, Responses and embeddings. It takes files, video, openrouter:* tools, and a strict schema that is
      not closed. A stream repeats the role in each chunk, and finish_reason in the chunk with the usage.
  - source: &sdk OpenRouter's Python SDK 1.3.277
    basis: read
    text: Its list of models has no `object` and no `owned_by`.
apis: [chat, responses, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  request.required.model: {source: *overview, basis: read, text: A request that names no model gets the user's default.}
  models.retrieve: {source: *sdk, basis: read, text: "It has no /models/{id}."}
  errors.openai.envelope:
    source: *recorded
    basis: recorded
    text: An error has a numeric code and no type.
    fields: [/error/type]
# Whether these work depends on the model.
levels:
  field.n: should
  params.n: should
  "*logprobs": should
  field.logit_bias: should
  field.json_*: should
  field.text.format: should
  output.json*: should
