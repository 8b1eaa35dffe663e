title: Groq
compatible: true
claims:
  - source: "Groq documentation: OpenAI Compatibility"
    basis: read
    text: It serves chat, Responses and models, and takes a bearer token. Its base URL ends in /openai/v1.
  - source: &sdk Groq's Python SDK 1.7.0
    basis: read
    text: It takes reasoning_effort "default" and service_tier "on_demand". No model has the penalties.
  - source: "Exchanges recorded by pydantic-ai and OpenLLMetry, up to August 2026"
    basis: recorded
    text: An error has no param. A call that does not fit its tool ends as the error tool_use_failed.
apis: [chat, responses, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  endpoint.embeddings: {source: "ai_client documentation: Portability", basis: read, text: It has no embeddings.}
  field.*logprobs: {source: *sdk, basis: read, text: It refuses logprobs and top_logprobs.}
  field.logit_bias: {source: *sdk, basis: read, text: It refuses logit_bias.}
  field.n: {source: *sdk, basis: read, text: It refuses n above 1.}
