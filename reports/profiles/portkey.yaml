# With Anthropic as the provider, it translates Chat Completions and passes Messages on.
extends: gateway
apis: [chat, messages]
