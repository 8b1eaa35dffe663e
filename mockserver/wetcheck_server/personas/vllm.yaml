summary: vLLM.
extends: [base/local]
features: {reasoning_content_field: ours}
