# Any server that says "OpenAI-compatible" or "Anthropic-compatible". The run finds out which of these APIs it serves.
extends: vendors
title: A compatible server
compatible: true
discover: true
apis: [chat, responses, messages, count_tokens, models, embeddings]
requires: [wire, metered, core, vendor]
# Many servers answer to any model's name, and have no route for one model.
levels:
  request.model: should
  models.retrieve: should
  models.retrieve.unknown: should
