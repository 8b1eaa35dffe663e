title: Groq
compatible: true
claims:
  - source: &portability "ai_client documentation: Portability"
    text: It serves chat and models.
  - source: &manual "Groq documentation: OpenAI Compatibility"
    text: It also serves Responses, and takes a bearer token. Its base URL ends in /openai/v1.
apis: [chat, responses, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  endpoint.embeddings: {source: *portability, text: It has no embeddings.}
  field.*logprobs: {source: *portability, text: It refuses logprobs and top_logprobs.}
  field.logit_bias: {source: *portability, text: It refuses logit_bias.}
  field.n: {source: *manual, text: It refuses n above 1.}
