summary: OpenRouter.
extends: [base/compatible]
prefix: /api/v1
features: {thinking: ours, reasoning_field: ours}
