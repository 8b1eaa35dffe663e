title: DeepSeek
compatible: true
claims:
  - source: "Exchanges recorded by pydantic-ai and RubyLLM, 2026"
    basis: recorded
    text: >-
      It serves chat and Responses, with no /v1 before them. On chat it gives thinking in reasoning_content, and honours
      json_object and a named tool choice. A wrong key gets 401.
apis: [chat, responses, models, embeddings]
requires: [wire, metered, core, vendor]
prefix: ""
unsupported:
  endpoint.embeddings:
    source: &manual Public copies of DeepSeek's API reference
    basis: read
    text: It has no embeddings.
  roles.developer: {source: *manual, basis: read, text: "The roles on chat are system, user, assistant and tool."}
  field.json_schema:
    source: Errors in public bug reports
    basis: read
    text: On chat it refuses json_schema, and takes only text and json_object.
# Its reference neither promises nor denies these.
levels:
  field.n: should
  params.n: should
  field.logit_bias: should
  field.max_completion_tokens: should
  params.max-completion-tokens: should
  tools.parallel.off: should
  tools.arguments.strict: should
  responses.previous.unknown: should
  models.retrieve: should
