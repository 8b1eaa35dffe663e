summary: vLLM.
extends: [base/local]
sources:
  vllm: {title: "vLLM's source: vllm/entrypoints", how: read}
endpoints: {responses: vllm, messages: vllm, count_tokens: vllm}
features: {reasoning_field: vllm}
