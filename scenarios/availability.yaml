# Presence, capacity, the deadline and the rate. Anthropic's errors have no code, so there only the status counts.
anchors:
  - &openai [chat, responses]
  - &offline
    - {status: 503}
    - {apis: *openai, error: {code: model_unavailable}}
  - &full
    - {status: 429}
    - {apis: *openai, error: {code: model_at_capacity}}
  - &oslo {name: get_weather, arguments: {city: Oslo}}
  - &results
    - {user: "What is the weather in Oslo?"}
    - {calls: [{id: call_1, <<: *oslo}]}
    - {result: "18", call_id: call_1}

scenarios:
  - id: offline
    covers: [wetware.offline, wetware.errors.private]
    capability: availability
    given: offline
    send: {user: hello}
    operator: unseen
    expect: *offline

  - id: offline-error
    covers: [wetware.errors.unavailable]
    capability: availability
    apis: *openai
    stream: false
    given: offline
    send: {user: hello}
    operator: unseen
    expect:
      - {for: wetware.offline, status: 503}
      - error: {type: service_unavailable, param: null, message: "The model `{model}` is temporarily unavailable."}

  # A queued request would reach the operator along with the second, which must be the only one.
  - id: no-queue
    covers: [wetware.offline.no-queue]
    capability: availability
    stream: false
    given: offline
    send: {user: hello}
    operator: unseen
    expect: {status: 503}
    then:
      - lift: true
        operator: [{text: I am back.}]

  - id: results-while-offline
    covers: [wetware.history.no-reservation]
    capability: availability
    stream: false
    given: offline
    send: {tools: [get_weather], history: *results}
    operator: unseen
    expect: *offline

  - id: lease-expired
    covers: [wetware.offline.lease]
    capability: availability
    stream: false
    given: lease-expired
    send: {user: hello}
    operator: unseen
    expect: *offline

  - id: at-capacity
    covers: [wetware.capacity, wetware.errors.private]
    capability: availability
    given: full
    send: {user: hello}
    operator: unseen
    expect: *full

  - id: tools-at-capacity
    covers: [wetware.capacity]
    capability: availability
    stream: false
    given: full
    send: {user: hello, tools: [get_weather], parallel_tool_calls: true}
    operator: unseen
    expect: *full
    accept:
      results: {covers: [wetware.history.no-reservation], user: null, history: *results}

  - id: replies-free-the-slot
    covers: [wetware.capacity.released]
    capability: availability
    given: one-slot
    send: {user: "What is the weather in Oslo?", tools: [get_weather]}
    operator: [{calls: [*oslo]}]
    then:
      - send: {results: ["18"]}
        operator: [{text: It is 18 degrees.}]
      - send: {user: Thank you.}

  - id: refusals-hold-no-slot
    covers: [wetware.capacity.not-leaked]
    capability: availability
    stream: false
    via: [http]
    given: one-slot
    send: {tools: [get_weather], history: [{user: hello}, {result: "18", call_id: call_1}]}
    operator: unseen
    expect: {for: tools.history.unmatched, status: 4xx}
    then:
      - send: {history: [{user: hello}]}

  # On one API only, since it waits for the deadline with the target to itself.
  - id: the-deadline-frees-the-slot
    covers: [wetware.capacity.not-leaked]
    capability: availability
    apis: [chat]
    stream: false
    via: [http]
    given: short-deadline
    send: {user: hello}
    operator: silent
    expect: {for: wetware.deadline, status: error, error: {cause: timeout}}
    then:
      - given: one-slot
        operator: [{text: Hello again.}]

  - id: hanging-up-frees-the-slot
    covers: [wetware.capacity.hang-up]
    capability: availability
    given: one-slot
    send: {user: hello}
    operator: caller-hangs-up
    then:
      - operator: [{text: Hello again.}]

  - id: deadline
    covers: [wetware.deadline]
    capability: availability
    given: short-deadline
    send: {user: hello}
    operator: silent
    expect:
      - {status: error, error: {cause: timeout}}
      - {for: wetware.deadline.status, status: 504}

  - id: over-the-rate
    covers: [wetware.rate]
    capability: availability
    stream: false
    via: [http, openai, anthropic]  # the other libraries will not send all of these
    given: rate-of-one
    send: {user: hello}
    then:
      - operator: unseen
        expect:
          status: 429
          headers: {retry-after: {$is: {pattern: "^[0-9]+$"}}}
      - send: {body: {model: 7}}
        operator: unseen
        expect: {for: wetware.checks.order, status: 429}

  - id: order-of-checks
    covers: [wetware.checks.order]
    capability: availability
    stream: false
    given: offline
    send: {user: hello, model: wetcheck-no-such-model}
    operator: unseen
    expect: {status: 404}
    accept:
      validity-before-model: {tool_choice: {name: get_news}, expect: {status: 400}}
      size-before-validity: {tool_choice: {name: get_news}, pad_to: request_bytes+1, expect: {status: 413}}
      key-before-size: {key: wrong, pad_to: request_bytes+1, expect: {status: 401}}
