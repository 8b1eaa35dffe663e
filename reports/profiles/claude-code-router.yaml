# It serves only what Claude Code calls.
extends: gateway
apis: [messages, count_tokens]
