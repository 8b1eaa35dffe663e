summary: LM Studio.
extends: [base/local]
sources:
  lm-studio: {title: "LM Studio's documentation: REST API, and OpenAI Compatible Endpoints", how: read}
  reports: {title: "LM Studio's bug tracker", how: read}
endpoints: {responses: lm-studio, messages: lm-studio}
features: {reasoning_content_field: ours}
fields:
  chat:
    n: &unlisted {use: ignore, source: lm-studio}
    logprobs: *unlisted
    top_logprobs: *unlisted
    response_format: {fields: {type: {only: [text, json_schema]}}, source: reports}
    tool_choice: {type: [string], source: reports}
