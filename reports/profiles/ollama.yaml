# Shorter replies than usual, because one thread writes few tokens a second.
extends: ollama
max_tokens: 24
