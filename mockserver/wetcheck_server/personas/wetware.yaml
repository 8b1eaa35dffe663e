summary: Wetware, whose model is a person.
extends: [base/formats]
sources:
  wetware: {title: The Wetware API documentation, how: read}
endpoints: {chat: wetware, responses: wetware, messages: wetware, count_tokens: wetware, models: wetware}
fields:
  chat:
    audio: {use: refuse, source: wetware}
    n: {only: [1], source: wetware}
    logprobs: {only: [false], source: ours}
    top_logprobs: {only: [0], source: ours}
    stop: {use: ignore, source: ours}
    store: {only: [false], source: wetware}
    metadata: {use: hint, source: wetware}
    client_metadata: {type: [object], use: hint, source: wetware}
    response_format: {fields: {type: {only: [text, json_object]}}, source: wetware}
    web_search_options: {use: refuse, source: wetware}
  responses:
    store: {only: [false], source: wetware}
    metadata: {use: hint, source: wetware}
    top_logprobs: {only: [0], source: ours}
    text: {fields: {format: {fields: {type: {only: [text, json_object]}}}}, source: wetware}
    include: {each: {only: [reasoning.encrypted_content]}, source: wetware}
    context_management: {use: refuse, source: wetware}
  messages:
    stop_sequences: {use: ignore, source: ours}
    thinking: {fields: {type: {only: [disabled]}}, source: wetware}
    output_config: {fields: {format: {use: refuse}}, source: wetware}
    output_format: {use: refuse, source: wetware}
