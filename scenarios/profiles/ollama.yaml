title: Ollama
compatible: true
claims:
  - source: &openai "Ollama documentation: OpenAI compatibility"
    basis: read
    text: It serves chat, stateless Responses, embeddings and models. It also ignores user.
  - source: &anthropic "Ollama documentation: Anthropic compatibility"
    basis: read
    text: It serves Messages, without prompt caching, citations or PDF input.
  - source: Ollama 0.24.0
    basis: measured
    text: Of the two token limits on chat it reads only max_tokens, which is also the only one that it documents.
  - source: "Exchanges recorded by pydantic-ai and RubyLLM, 2026"
    basis: recorded
    text: On chat it gives thinking in `reasoning`, and honours a JSON Schema as response_format.
apis: [chat, responses, messages, count_tokens, models, embeddings, ollama]
requires: [wire, metered, core, vendor, ollama]
unsupported:
  auth.*: {source: *openai, basis: measured, text: A local server ignores the key.}
  endpoint.count_tokens: {source: *anthropic, basis: measured, text: It has no count_tokens.}
  field.tool_choice: &tool-choice {source: *openai, basis: measured, text: It ignores tool_choice.}
  tools.choice.none: *tool-choice
  tools.choice.required: *tool-choice
  tools.choice.named: *tool-choice
  tools.choice.allowed: *tool-choice
  tools.choice.undefined: *tool-choice
  field.n: &n {source: *openai, basis: measured, text: It ignores n.}
  params.n: *n
  field.logit_bias: {source: *openai, basis: measured, text: It ignores logit_bias.}
  embeddings.tokens: {source: *openai, basis: measured, text: It takes no token ids as input.}
  responses.previous.unknown: {source: *openai, basis: measured, text: It ignores previous_response_id.}
# Its list of supported fields neither promises nor denies these.
levels:
  field.max_completion_tokens: should
  params.max-completion-tokens: should
  tools.parallel.off: should
  tools.arguments.strict: should
  field.text.format: should
  output.json: should
