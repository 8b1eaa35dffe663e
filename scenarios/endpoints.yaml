# One plain request for each endpoint. If one of these fails, read its finding before any other.
scenarios:
  - id: chat
    covers: [endpoint.chat]
    apis: [chat]
    stream: false
    send: {user: hello}
    operator: [{text: Hello from a person.}]

  - id: responses
    covers: [endpoint.responses]
    apis: [responses]
    stream: false
    send: {user: hello}
    operator: [{text: Hello from a person.}]

  - id: messages
    covers: [endpoint.messages]
    apis: [messages]
    stream: false
    send: {user: hello}
    operator: [{text: Hello from a person.}]

  - id: count-tokens
    covers: [endpoint.count_tokens]
    capability: usage
    apis: [count_tokens]
    stream: false
    send: {user: hello}
    expect:
      fields: {/input_tokens: {$is: {type: integer, minimum: 1}}}

  - id: models
    covers: [endpoint.models]
    capability: models
    apis: [models]
    stream: false
    expect:
      - fields: {/data: {$is: {type: array, minItems: 1}}}
      - for: models.listed
        fields: {/data: {$is: {contains: {properties: {id: {const: "{model}"}}, required: [id]}}}}
