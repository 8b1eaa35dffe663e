# What Open Responses adds to the shared scenarios. A part that the server lacks ends a case at its first round.
anchors:
  # The first prompt is long and the next is short, so the count shows whether the model got both.
  - &long {$make: text, size: 1500, text: "Answer in one word. ", of: "The tide came in over the sand. "}
  - &counts_both
    provided: {fields: {/usage/input_tokens: {$is: {type: integer, minimum: 1}}}}
    fields: {/usage/input_tokens: {$is: {minimum: 200}}}
  - &go_on {user: "What came in? {marker}", resend: nothing, responses: {previous_response_id: "{reply_id}"}}
  - &go_on_unstored {<<: *go_on, responses: {previous_response_id: "{reply_id}", store: false}}
  - &ask {user: "What is the weather in Oslo?", tools: [get_weather], tool_choice: required}
  - &call [{calls: [{name: get_weather, arguments: {city: Oslo}}]}]
  - &answer {results: ["18 degrees {marker}"], resend: nothing, tool_choice: auto}
  - &may_refuse {for: open-responses.websocket.continuation, status: 200}
  - &not_found {status: error, error: {code: previous_response_not_found}}
  - &compact
    path: /v1/responses/compact
    max_tokens: null
    omit: [stream]
    history: [{user: We launch on Tuesday.}, {assistant: Tuesday it is.}]
  - &after_compaction {path: /v1/responses, max_tokens: 64, omit: [], resend: output, user: "When is it? {marker}"}

scenarios:
  - id: phase
    covers: [open-responses.phase]
    apis: [responses]
    stream: false
    send:
      history:
        - {user: Pick a number.}
        - {raw: {type: message, role: assistant, phase: commentary, content: Let me think.}}
        - {raw: {type: message, role: assistant, phase: final_answer, content: Four.}}
      user: Say it again.

  - id: options
    covers: [open-responses.options]
    capability: options
    apis: [responses]
    stream: false
    send: {user: Name a colour., responses: {truncation: disabled}}
    accept:
      truncation: {responses: {truncation: auto}}
      labels: {responses: {metadata: {run: one}, safety_identifier: tester, prompt_cache_key: colours}}
      service-tier: {responses: {service_tier: auto}}
      nulls: {responses: {previous_response_id: null, tools: null, text: null, reasoning: null, metadata: null}}

  - id: token-limit
    covers: [open-responses.token-limit, params.max-output-tokens]
    capability: token-limits
    apis: [responses]
    send: {user: Write a long story about the sea., max_tokens: 16}
    operator: [{text: *long}]
    expect: {fields: {/status: incomplete}}

  - id: allowed-tools
    covers: [open-responses.allowed-tools]
    capability: forced-choice
    apis: [responses]
    send:
      user: What is the weather in Oslo?
      # In the API's own words, so that a server may keep the tool that is not allowed out of the operator's sight.
      responses:
        tools:
          - {type: function, name: get_weather, parameters: &nothing {type: object, properties: {}}}
          - {type: function, name: get_time, parameters: *nothing}
        tool_choice: {type: allowed_tools, mode: auto, tools: [{type: function, name: get_time}]}
    operator: [{calls: [{name: get_time, arguments: {}}]}]

  - id: previous-response
    covers: [open-responses.previous-response]
    capability: stored-responses
    apis: [responses]
    send: {user: *long, responses: {store: true}}
    then:
      - {send: *go_on, expect: *counts_both}
      - {send: *go_on, expect: *counts_both}

  - id: previous-call
    covers: [open-responses.previous-response]
    capability: stored-responses
    apis: [responses]
    stream: false
    send: {<<: *ask, responses: {store: true}}
    operator: *call
    then:
      - send: {<<: *answer, responses: {previous_response_id: "{reply_id}"}}

  - id: item-reference
    covers: [open-responses.item-reference]
    capability: stored-responses
    apis: [responses]
    stream: false
    send: {user: Name a colour., responses: {store: true}}
    then:
      - send: {user: Name another., resend: references}

  - id: compaction
    covers: [open-responses.compaction]
    capability: compaction
    apis: [responses]
    stream: false
    send: *compact
    operator: unseen
    expect:
      fields: {/output: {$is: {type: array, contains: {properties: {type: {const: compaction}}}}}}
    then:
      - send: *after_compaction

  - id: compaction-without-model
    covers: [open-responses.compaction.model]
    capability: compaction
    apis: [responses]
    stream: false
    send: *compact
    operator: unseen
    expect: {for: open-responses.compaction, status: 200}
    then:
      - {send: {omit: [model]}, operator: unseen, expect: {status: [400, 422]}}

  - id: websocket
    covers: [open-responses.websocket]
    capability: websocket
    apis: [responses]
    stream: true
    send: {user: Name a colour., websocket: first}
    then:
      - send: {user: Name another.}

  - id: websocket-continuation
    covers: [open-responses.previous-response]
    capability: websocket
    apis: [responses]
    stream: true
    send: {user: *long, websocket: first, responses: {store: false}}
    expect: &answered {for: open-responses.websocket, status: 200}
    then:
      - {send: *go_on_unstored, expect: [*may_refuse, *counts_both]}

  - id: websocket-call
    covers: [open-responses.websocket]
    capability: websocket
    apis: [responses]
    stream: true
    send: {<<: *ask, websocket: first, responses: {store: false}}
    operator: *call
    then:
      - send: {<<: *answer, responses: {previous_response_id: "{reply_id}", store: false}}
        expect: *may_refuse

  - id: websocket-unknown-response
    covers: [open-responses.websocket.not-found]
    capability: websocket
    apis: [responses]
    stream: true
    send: {user: Go on., websocket: first, responses: {store: false, previous_response_id: resp_0000000000000000}}
    operator: unseen
    expect: *not_found

  - id: websocket-reconnect
    covers: [open-responses.websocket.not-found]
    capability: websocket
    apis: [responses]
    stream: true
    send: {user: Name a colour., websocket: first, responses: {store: false}}
    expect: *answered
    then:
      - {send: {<<: *go_on_unstored, websocket: second}, operator: unseen, expect: *not_found}
      - {send: {history: [], user: Name a colour., responses: {store: false}}, expect: *answered}

  - id: websocket-eviction
    covers: [open-responses.websocket.eviction]
    capability: websocket
    apis: [responses]
    stream: true
    send: {user: Name a colour., websocket: first, responses: {store: false}}
    expect: *answered
    then:
      - send:
          history: [{result: "18 degrees {marker}", call_id: call_never_made}]
          responses: {previous_response_id: "{reply_id}", store: false}
        operator: unseen
        expect: {for: tools.history.unmatched, status: 4xx}
      - {send: {history: [], user: Go on.}, operator: unseen, expect: *not_found}

  - id: websocket-after-compaction
    covers: [open-responses.compaction]
    capability: websocket
    apis: [responses]
    stream: true
    send: *compact
    operator: unseen
    then:
      - send: {<<: *after_compaction, websocket: first, responses: {store: false}}

  - id: websocket-key
    covers: [open-responses.websocket.key]
    capability: websocket
    apis: [responses]
    stream: true
    send: {user: Name a colour., websocket: first}
    expect: *answered
    then:
      - {send: {key: wrong, websocket: second}, operator: unseen, expect: {status: [401, 403]}}
