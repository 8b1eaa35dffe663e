title: Gemini compat
compatible: true
claims:
  - source: "ai_client documentation: Portability"
    basis: read
    text: It serves chat, embeddings and models, and neither Responses nor Messages.
  - source: "Gemini API documentation: OpenAI compatibility"
    basis: read
    text: Its endpoints stand under /v1beta/openai, and it takes the key that OpenAI's SDK sends.
apis: [chat, models, embeddings]
requires: [wire, metered, core, vendor]
prefix: /v1beta/openai
unsupported:
  accepts.hints:
    source: &reports Errors and replies in public bug reports
    basis: read
    text: It refuses store, as it does frequency_penalty and every field that it does not know.
  usage.total: {source: *reports, basis: read, text: "total_tokens includes the thinking, and completion_tokens does not."}
  errors.openai.envelope: {source: *reports, basis: read, text: An error comes in a list., fields: [""]}
