summary: OpenAI.
extends: [base/vendor]
sources:
  recordings: {title: "Exchanges with OpenAI in March 2025, recorded by the FauxpenAI-spec project", how: read}
endpoints: {responses: openai-openapi, embeddings: ai-client, models: ai-client}
features:
  allowed_tools: openai-openapi
  documents: openai-openapi
  hosted_tools: openai-openapi
  json_must_be_mentioned: openai-openapi
  model_first: recordings
  thinking: openai-openapi
fields:
  chat:
    max_tokens: {excludes: max_completion_tokens, source: recordings}
    metadata: {needs: store, source: recordings}
    parallel_tool_calls: {needs: tools, source: recordings}
    stream_options: {needs: stream, source: recordings}
    top_logprobs: {needs: logprobs, late_range: true, source: recordings}
  responses:
    max_output_tokens: {minimum: 16, source: openai-openapi}
