summary: Gemini's OpenAI-compatible endpoint.
extends: [base/compatible]
sources:
  reports: {title: Errors in public bug reports, how: read}
prefix: /v1beta/openai
endpoints: {embeddings: ai-client}
features: {unknown_fields: null}
fields:
  chat:
    store: &refused {use: refuse, source: reports}
    frequency_penalty: *refused
    extra_body: {type: [object], use: ignore, source: reports}
