summary: A server that stores responses, so that a request can build on them.
extends: [base/vendor]
endpoints: {responses: openai-openapi, stored_responses: openai-openapi}
fields:
  responses:
    background: {only: null, source: openai-openapi}
    previous_response_id: {use: honour, type: [string], source: openai-openapi}
