summary: Anthropic's native API.
extends: [base/vendor]
endpoints: {chat: null, messages: ai-client, count_tokens: ai-client, models: ai-client}
features:
  documents: ai-client
  hosted_tools: anthropic-sdk
  prompt_cache: ai-client
  thinking: ai-client
