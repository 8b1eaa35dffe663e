title: LM Studio
compatible: true
claims:
  - source: "ai_client documentation: Portability"
    text: It serves chat, embeddings and models.
  - source: "LM Studio documentation: REST API"
    text: It also serves Responses, with state, and Messages.
  - source: "LM Studio documentation: OpenAI Compatible Endpoints"
    text: Its list of supported chat fields has stop, max_tokens, logit_bias, seed and both penalties.
apis: [chat, responses, messages, models, embeddings]
requires: [wire, metered, core, vendor]
# Its documentation neither promises nor denies these.
levels:
  auth.missing: should
  auth.wrong: should
  field.n: should
  params.n: should
  "*logprobs": should
  field.max_completion_tokens: should
  params.max-completion-tokens: should
  field.json_object: should
  models.retrieve: should
