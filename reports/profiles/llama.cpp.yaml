# Shorter replies than usual, because one thread writes few tokens a second.
extends: llama.cpp
max_tokens: 24
