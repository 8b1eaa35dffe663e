summary: vLLM.
extends: [base/local]
sources:
  vllm: {title: "vLLM 0.6.6 documentation: OpenAI Compatible Server", how: read}
features: {reasoning_content_field: ours}
fields:
  chat:
    parallel_tool_calls: {use: ignore, source: vllm}
