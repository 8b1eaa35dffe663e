summary: Groq.
extends: [base/compatible]
sources:
  groq: {title: "Groq's documentation: OpenAI Compatibility", how: read}
prefix: /openai/v1
endpoints: {responses: groq}
features: {thinking: ours, reasoning_field: ours}
fields:
  chat:
    logprobs: {only: [false], source: ai-client}
    top_logprobs: &refused {use: refuse, source: ai-client}
    logit_bias: *refused
    n: {only: [1], source: groq}
