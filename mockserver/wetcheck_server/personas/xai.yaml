summary: xAI.
extends: [base/compatible, base/stored]
sources:
  traffic: {title: "Exchanges with xAI in August 2026, recorded by RubyLLM", how: recorded}
endpoints: {responses: traffic}
features: {thinking: traffic, reasoning_content_field: ours, documents: traffic, hosted_tools: ours}
