# Everything that the `vendors` persona serves on one port.
title: OpenAI, Anthropic and Ollama
apis: [chat, responses, messages, count_tokens, models, embeddings, ollama]
requires: [wire, metered, core, vendor, anthropic, ollama]
# It answers to any model name.
levels:
  request.model: "off"
  models.retrieve.unknown: "off"
  ollama.unknown-model: "off"
