summary: Gemini's OpenAI-compatible endpoint.
extends: [base/compatible]
prefix: /v1beta/openai
endpoints: {embeddings: ai-client}
