scenarios:
  - id: retrieve
    covers: [models.retrieve]
    capability: models
    apis: [models]
    stream: false
    send: {path: "/v1/models/{model}"}
    accept:
      # One with a slash in its id, if the list has any.
      listed: {path: "/v1/models/{listed_model}"}
    refuse:
      unknown:
        covers: [models.retrieve.unknown]
        path: /v1/models/wetcheck-no-such-model
        expect: {for: status.not-found, status: 404}

  - id: unknown
    covers: [request.model]
    send: {user: hello}
    refuse:
      model: {model: wetcheck-no-such-model}
    refusal:
      - {for: status.not-found, apis: [chat, messages], status: 404}
      # OpenAI itself answers 400 here.
      - {for: status.not-found, apis: [responses], status: [400, 404]}

  - id: retrieve-hidden
    covers: [wetware.models.visible]
    capability: models
    apis: [models]
    stream: false
    send: {path: "/v1/models/{hidden_model}"}
    refuse:
      other-key: {key: other}
    refusal: {for: status.not-found, status: 404}

  - id: list-hidden
    covers: [wetware.models.visible]
    capability: models
    apis: [models]
    stream: false
    send: {key: other}
    expect:
      fields: {/data: {$is: {not: {contains: {properties: {id: {const: "{hidden_model}"}}, required: [id]}}}}}

  # Nobody may be online for the hidden model, so the twin is the same request for the usual one.
  - id: call-hidden
    covers: [wetware.models.callable]
    apis: [chat, responses, messages, count_tokens]
    stream: false
    send: {user: hello}
    refuse:
      other-key: {key: other, model: "{hidden_model}"}
    refusal: {for: status.not-found, status: 404}

  - id: listed-while-offline
    covers: [wetware.models.offline]
    capability: models
    apis: [models]
    stream: false
    given: offline
    expect:
      fields: {/data: {$is: {contains: {properties: {id: {const: "{model}"}}, required: [id]}}}}
