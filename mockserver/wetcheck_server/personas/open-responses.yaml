summary: A server that implements the Open Responses specification.
extends: [base/stored]
sources:
  open-responses: {title: "The Open Responses OpenAPI document of 2026-04-24, and its acceptance tests", how: read}
endpoints: {chat: null, compact: open-responses, websocket: open-responses, models: ours}
features:
  allowed_tools: open-responses
  documents: open-responses
  # One acceptance test offers a tool, leaves the choice to the model, and demands a call.
  eager_calls: open-responses
  open_responses: open-responses
  thinking: open-responses
fields:
  responses:
    frequency_penalty: &penalty {type: [number], source: open-responses}
    presence_penalty: *penalty
    max_output_tokens: {minimum: 16, source: open-responses}
    reasoning: {fields: {effort: {values: [none, low, medium, high, xhigh]}}, source: open-responses}
