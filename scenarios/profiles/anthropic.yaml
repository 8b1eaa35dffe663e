title: Anthropic
claims:
  - source: "ai_client documentation: Anthropic native"
    text: It serves Messages and count_tokens, with prompt caching, thinking, citations and PDF input.
  - source: "ai_client documentation: Portability"
    text: It lists its models to a caller who sends x-api-key.
apis: [messages, count_tokens, models]
requires: [wire, metered, core, vendor, anthropic]
native: anthropic
levels:
  request.range: must
