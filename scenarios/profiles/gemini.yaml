title: Gemini compat
compatible: true
claims:
  - source: "ai_client documentation: Portability"
    text: It serves chat, embeddings and models, and neither Responses nor Messages.
  - source: "Gemini API documentation: OpenAI compatibility"
    text: Its endpoints stand under /v1beta/openai, and it takes the key that OpenAI's SDK sends.
apis: [chat, models, embeddings]
requires: [wire, metered, core, vendor]
prefix: /v1beta/openai
