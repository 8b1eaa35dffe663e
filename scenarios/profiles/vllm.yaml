title: vLLM
compatible: true
claims:
  - source: "ai_client documentation: Portability"
    text: It serves chat, embeddings and models.
  - source: &manual "vLLM 0.6.6 documentation: OpenAI Compatible Server"
    text: It checks a key only if started with --api-key, and ignores user. One server runs one kind of model.
apis: [chat, models, embeddings]
requires: [wire, metered, core, vendor]
unsupported:
  tools.parallel.off: {source: *manual, text: It ignores parallel_tool_calls.}
# No source promises a way to retrieve one model.
levels:
  models.retrieve: should
