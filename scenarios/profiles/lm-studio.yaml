title: LM Studio
compatible: true
claims:
  - source: "ai_client documentation: Portability"
    basis: read
    text: It serves chat, embeddings and models.
  - source: "LM Studio documentation: REST API"
    basis: read
    text: It also serves Responses, with state, and Messages.
  - source: "LM Studio documentation: OpenAI Compatible Endpoints"
    basis: read
    text: Its list of supported chat fields has stop, max_tokens, logit_bias, seed and both penalties.
apis: [chat, responses, messages, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  errors.openai.envelope:
    source: &reports LM Studio's bug tracker
    basis: read
    text: 'An error is {"error": "text"}.'
    fields: [/error]
  field.json_object: {source: *reports, basis: read, text: "It refuses json_object, and takes only text and json_schema."}
  field.tool_choice: &named {source: *reports, basis: read, text: It refuses an object as tool_choice.}
  tools.choice.named: *named
# Its documentation neither promises nor denies these.
levels:
  auth.missing: should
  auth.wrong: should
  field.n: should
  params.n: should
  "*logprobs": should
  field.max_completion_tokens: should
  params.max-completion-tokens: should
  models.retrieve: should
