summary: llama.cpp's server.
extends: [base/local]
sources:
  llama.cpp: {title: llama.cpp build 9222, how: measured}
endpoints: {responses: llama.cpp, messages: llama.cpp, count_tokens: llama.cpp}
features: {no_auth: llama.cpp, any_model: llama.cpp, reasoning_content_field: ours}
