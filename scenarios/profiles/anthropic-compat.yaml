title: Anthropic compat
compatible: true
claims:
  - source: &portability "ai_client documentation: Portability"
    basis: read
    text: >-
      It serves chat to a bearer token. It also ignores presence_penalty, frequency_penalty, service_tier, store,
      metadata, modalities and user, and caps temperature at 1, none of which a caller can observe.
apis: [chat, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  endpoint.embeddings: {source: *portability, basis: read, text: It has no embeddings.}
  endpoint.models: {source: *portability, basis: read, text: "/v1/models takes only x-api-key, so a bearer token gets 401."}
  field.seed: {source: *portability, basis: read, text: It ignores seed.}
  field.logit_bias: {source: *portability, basis: read, text: It ignores logit_bias.}
  "*logprobs": {source: *portability, basis: read, text: It ignores logprobs and top_logprobs.}
  field.n: {source: *portability, basis: read, text: It refuses n above 1.}
  field.json_object: {source: *portability, basis: read, text: It refuses any response_format but a strict json_schema.}
  tools.arguments.strict:
    source: "Anthropic documentation: OpenAI SDK compatibility"
    basis: read
    text: It ignores strict on a function.
