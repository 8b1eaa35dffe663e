summary: A server on the user's own machine.
extends: [base/compatible]
endpoints: {embeddings: ai-client}
features: {no_auth: ours, dotted_names: ai-client, thinking: ours}
fields:
  chat:
    stop: {most: 8192, source: ours}
