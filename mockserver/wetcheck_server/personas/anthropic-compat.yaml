summary: Anthropic's OpenAI-compatible endpoint.
extends: [base/compatible]
features: {models_need_x_api_key: ai-client}
fields:
  chat:
    seed: &ignored {use: ignore, source: ai-client}
    logprobs: *ignored
    top_logprobs: *ignored
    presence_penalty: *ignored
    frequency_penalty: *ignored
    logit_bias: *ignored
    service_tier: *ignored
    store: *ignored
    metadata: *ignored
    modalities: *ignored
    user: *ignored
    temperature: {cap: 1, source: ai-client}
    n: {only: [1], source: ai-client}
    response_format:
      source: ai-client
      fields:
        type: {only: [json_schema]}
        json_schema: {fields: {strict: {required: true, only: [true]}}}
