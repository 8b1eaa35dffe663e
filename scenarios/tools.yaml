# Function calls on any compatible server. The judge holds each reply to the request's tool choice.
anchors:
  - &ask What is the weather in Oslo? Use the get_weather tool.
  - &oslo {name: get_weather, arguments: {city: Oslo}}
  - &rome {name: get_weather, arguments: {city: Rome}}
  - &question {user: "What is the weather in Oslo?"}
  - &called {calls: [{id: call_oslo1, <<: *oslo}]}
  - &answered {result: "18 degrees", call_id: call_oslo1}

scenarios:
  - id: call
    covers: [tools.call]
    stream: false
    send: {user: *ask, tools: [get_weather, get_time]}
    operator: [{calls: [*oslo]}]

  - id: no-arguments
    covers: [tools.call]
    send: {user: "What time is it? Use the get_time tool.", tools: [get_time]}
    operator: [{calls: [{name: get_time, arguments: {}}]}]

  - id: round-trip
    covers: [tools.round-trip]
    send: {user: *ask, tools: [get_weather]}
    operator: [{calls: [*oslo]}]
    then:
      - send: {results: ["18 degrees"]}
        operator: [{text: It is 18 degrees in Oslo.}]

  - id: two-calls
    covers: [tools.parallel]
    capability: parallel-tools
    scripted: true
    send: {user: "What is the weather in Oslo and in Rome?", tools: [get_weather]}
    operator: [{calls: [*oslo, *rome]}]
    then:
      - send: {results: ["18 degrees", "27 degrees"]}
        operator: [{text: Rome is warmer.}]

  - id: two-results
    covers: [tools.parallel]
    capability: parallel-tools
    stream: false
    send:
      tools: [get_weather]
      history:
        - {user: "What is the weather in Oslo and in Rome?"}
        - &both {calls: [{id: call_oslo1, <<: *oslo}, {id: call_rome1, <<: *rome}]}
        - *answered
        - {result: "27 degrees", call_id: call_rome1}
    accept:
      in-another-order:
        history: [*question, *both, {result: "27 degrees", call_id: call_rome1}, *answered]
    refuse:
      one-missing:
        covers: [tools.history.unanswered]
        history: [*question, *both, *answered]
    refusal: &invalid {for: status.invalid, status: 400}

  - id: history
    covers: [tools.round-trip]
    stream: false
    send:
      tools: [get_weather]
      history: [*question, *called, *answered]
    refuse:
      result-without-call:
        covers: [tools.history.unmatched]
        history: [*question, *answered]
      result-for-another-call:
        covers: [tools.history.unmatched]
        history: [*question, *called, *answered, {result: "27 degrees", call_id: call_rome1}]
      call-without-result:
        covers: [tools.history.unanswered]
        history: [*question, *called, {user: Never mind.}]
    refusal: *invalid

  - id: choice-auto
    covers: [tools.choice.auto]
    stream: false
    send: {user: hello, tools: [get_weather], tool_choice: auto}
    accept:
      call: {user: *ask, operator: [{calls: [*oslo]}]}

  - id: choice-none
    covers: [tools.choice.none]
    capability: forced-choice
    stream: false
    send: {user: *ask, tools: [get_weather], tool_choice: none}

  # The next two prompts invite no call, so that a server which ignores the choice does not pass by luck.
  - id: choice-required
    covers: [tools.choice.required]
    capability: forced-choice
    send: {user: I live in Oslo., tools: [get_weather], tool_choice: required}
    operator: [{calls: [*oslo]}]

  - id: choice-named
    covers: [tools.choice.named]
    capability: forced-choice
    send: {user: I live in Oslo., tools: [get_time, get_weather], tool_choice: {name: get_weather}}
    operator: [{calls: [*oslo]}]
    refuse:
      undefined: {covers: [tools.choice.undefined], tool_choice: {name: get_news}}
    refusal: *invalid

  - id: parallel-off
    covers: [tools.parallel.off]
    capability: parallel-tools
    stream: false
    send:
      user: What is the weather in Oslo and in Rome? Use the get_weather tool for each.
      tools: [get_weather]
      parallel_tool_calls: false
    operator: [{calls: [*oslo]}]
