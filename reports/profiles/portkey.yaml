# With Anthropic as the provider, it translates Chat Completions and passes Messages on.
extends: gateway
apis: [chat, messages]
# It refuses a chat request that has no token limit, which would hide all else.
max_tokens: 1024
