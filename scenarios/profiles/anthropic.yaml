title: Anthropic
claims:
  - source: "ai_client documentation: Anthropic native"
    basis: read
    text: It serves Messages and count_tokens, with prompt caching, thinking, citations and PDF input.
  - source: "ai_client documentation: Portability"
    basis: read
    text: It lists its models to a caller who sends x-api-key.
  - source: "Exchanges recorded by pydantic-ai, RubyLLM and OpenLLMetry, up to August 2026"
    basis: recorded
    text: >-
      An unknown model gets 404. It still honours output_format, the older name of output_config.format. A model
      refuses a setting that it lacks with 400, and says so.
apis: [messages, count_tokens, models]
requires: [wire, metered, core, vendor, anthropic]
native: anthropic
levels:
  request.range: must
