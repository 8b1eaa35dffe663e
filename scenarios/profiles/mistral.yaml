title: Mistral
compatible: true
claims:
  - source: &recorded "Exchanges recorded by pydantic-ai, RubyLLM and OpenLLMetry, up to August 2026"
    basis: recorded
    text: It serves chat and embeddings. It honours parallel_tool_calls, and the tool choices none and any.
  - source: &sdk Mistral's Python SDK 3.14.0
    basis: read
    text: It lists and retrieves models. Its name for seed is random_seed.
apis: [chat, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  chat.shape:
    source: *recorded
    basis: recorded
    text: A call may have no type, and the content of a model that thinks is a list of parts.
    fields: [/choices/*/message/tool_calls/*/type, /choices/*/message/content]
  errors.openai.envelope:
    source: &reports Errors in public bug reports
    basis: read
    text: An error has its message and type at the top, and no member `error`.
    fields: [/error]
  field.max_completion_tokens: &unknown
    source: *reports
    basis: read
    text: It refuses a field that it does not know, such as max_completion_tokens, seed, logit_bias, store or user.
  field.seed: *unknown
  field.logit_bias: *unknown
  accepts.hints: *unknown
  roles.developer: {source: *sdk, basis: read, text: "The roles are system, user, assistant and tool."}
  field.dimensions: {source: *sdk, basis: read, text: Its name for dimensions is output_dimension.}
