# Shorter replies than usual, because one thread of this build writes few tokens a second.
extends: llama.cpp
max_tokens: 40
