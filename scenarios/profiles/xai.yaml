title: xAI
compatible: true
claims:
  - source: "Exchanges recorded by RubyLLM, August 2026"
    basis: recorded
    text: It serves Responses, with tools, images, a JSON Schema as the format, and encrypted reasoning.
  - source: &reports Errors and replies in public bug reports
    basis: read
    text: It also serves chat and models. A model that reasons refuses the penalties, and says so.
apis: [chat, responses, models]
requires: [wire, metered, core, vendor]
unsupported:
  errors.openai.envelope:
    source: *reports
    basis: read
    text: 'An error is {"code": "text", "error": "text"}.'
    fields: [/error]
  usage.total:
    source: &langchain The source of langchain-xai
    basis: read
    text: &apart On chat, total_tokens includes the reasoning, and completion_tokens does not.
  usage.plausible:
    source: *langchain
    basis: read
    text: *apart
    fields: [/usage/completion_tokens_details/reasoning_tokens]
# Whether these work depends on the model.
levels:
  "*logprobs": should
  field.logit_bias: should
