# What Wetware's operator sees and may submit.
anchors:
  - &oslo {name: get_weather, arguments: {city: Oslo}}

scenarios:
  - id: sees-each-role
    covers: [wetware.operator.roles]
    apis: [chat, responses]
    stream: false
    send:
      tools: [get_weather]
      history:
        - {system: Be polite.}
        - {developer: Use degrees Celsius.}
        - {user: hello}
        - {assistant: "How can I help?"}
        - {user: "What is the weather in Oslo?"}
        - {calls: [{id: call_1, <<: *oslo}]}
        - {result: "18", call_id: call_1}
    expect:
      seen:
        /messages/0/role: system
        /messages/1/role: developer
        /messages/2/role: user
        /messages/3/role: assistant
        /messages/5/calls/0/name: get_weather
        /messages/6/role: tool
        /messages/6/call_id: call_1
        /messages/6/text: "18"

  - id: sees-each-block
    covers: [wetware.operator.roles]
    apis: [messages]
    stream: false
    send:
      system: Be polite.
      tools: [get_weather]
      history:
        - {user: "What is the weather in Oslo?"}
        - {calls: [{id: toolu_1, <<: *oslo}]}
        - {result: "18", call_id: toolu_1}
    expect:
      seen:
        /messages/0/text: Be polite.
        /messages/1/role: user
        /messages/2/calls/0/name: get_weather
        /messages/3/role: tool
        /messages/3/call_id: toolu_1
        /messages/3/text: "18"

  - id: text-or-calls
    covers: [wetware.submit.text-or-calls]
    stream: false
    send: {user: "What is the weather in Oslo?", tools: [get_weather]}
    operator:
      - {text: Let me look., calls: [*oslo], refused: true}
      - {calls: [*oslo]}

  - id: offered-tools-only
    covers: [wetware.submit.offered]
    stream: false
    send: {user: "What is the weather in Oslo?", tools: [get_weather]}
    operator:
      - {calls: [{name: get_time, arguments: {}}], refused: true}
      - {calls: [*oslo, {name: get_time, arguments: {}}], refused: true}
      - {calls: [*oslo]}
    accept:
      no-tools:
        tools: null
        operator: [{calls: [*oslo], refused: true}, {text: I cannot look.}]

  - id: not-empty
    covers: [wetware.submit.empty]
    stream: false
    send: {user: "What is the weather in Oslo?", tools: [get_weather]}
    operator:
      - {text: "", refused: true}
      - {calls: [], refused: true}
      - {text: Mild.}

  - id: corrects-a-mistake
    covers: [wetware.submit.correctable, wetware.stream.no-drafts]
    send: {user: "What is the weather in Oslo?", tools: [get_weather], tool_choice: required}
    operator:
      - {text: first-draft, refused: true}
      - {calls: [{name: get_weather, arguments: {town: second-draft}}], refused: true}
      - {calls: [*oslo]}
    expect: {for: wetware.stream.no-drafts, absent: [first-draft, second-draft]}

  - id: takes-a-while
    covers: [wetware.available.waits]
    capability: availability
    stream: false
    send: {user: hello}
    operator: [{text: Sorry for the wait., after: 0.3}]

  - id: streams-after-submitting
    covers: [wetware.stream.waits]
    stream: true
    send: {user: "What is the weather in Oslo?", tools: [get_weather]}
    operator: [{text: Sorry for the wait., after: 0.3}]
    accept:
      call: {operator: [{calls: [*oslo], after: 0.3}]}

  - id: stream-is-completed
    covers: [wetware.stream.completed]
    apis: [responses]
    stream: true
    send: {user: hello}
    expect:
      fields: {/status: completed}

  - id: token-limit-cuts-nothing
    covers: [wetware.max-tokens.whole]
    capability: token-limits
    stream: false
    scripted: true
    send: {user: Tell me a story., max_tokens: 16}
    operator: [{text: {$make: text, size: 1000, of: "and then "}}]
    expect: {finish: stop}
