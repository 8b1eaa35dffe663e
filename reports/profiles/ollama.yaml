# Shorter replies than usual, because one thread writes few tokens a second.
extends: ollama
max_tokens: 24
# Twice its default context. A longer prompt shows the same cut, and takes longer to read.
limits: {prompt_tokens: 8000}
