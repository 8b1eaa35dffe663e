# A server that has no keys turns these off in its profile with `levels: {auth.*: off}`.
anchors:
  - &unauthorized
    - {status: [400, 401, 403]}
    - {for: auth.status, status: 401}

scenarios:
  - id: wrong-key
    covers: [auth.wrong]
    apis: [chat, responses, messages]
    send: {user: hello}
    refuse:
      refused: {key: wrong}
    refusal: *unauthorized

  - id: no-key
    covers: [auth.missing]
    stream: false
    send: {user: hello}
    refuse:
      refused: {key: none}
      empty-token: {key: none, headers: {authorization: Bearer}}
    refusal: *unauthorized

  # Some providers list their models to anyone, but Wetware's list depends on the key.
  - id: models
    covers: [wetware.models.key]
    capability: models
    apis: [models]
    stream: false
    refuse:
      no-key: {key: none}
      wrong-key: {key: wrong}
      retrieve-with-no-key: {key: none, path: "/v1/models/{model}"}
    refusal: *unauthorized
