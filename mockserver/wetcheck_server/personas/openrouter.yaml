summary: OpenRouter.
extends: [base/compatible]
sources:
  traffic: {title: "Exchanges with OpenRouter in 2026, recorded by pydantic-ai and RubyLLM", how: recorded}
prefix: /api/v1
endpoints: {responses: traffic, embeddings: traffic}
features: {thinking: traffic, reasoning_field: traffic, documents: traffic, hosted_tools: traffic}
