# Requests that put a model's template and its parsers to work. The judge looks at what comes out.
anchors:
  - &every [chat, responses, messages, ollama]
  # A small model calls a tool only after it has seen how.
  - &paris {user: "Weather in Paris?"}
  - &paris-call {calls: [{id: callParis, name: get_weather, arguments: {city: Paris}}]}
  - &paris-result {result: "18", call_id: callParis}
  - &paris-answer {assistant: It is 18 degrees.}
  - &rome {user: "Weather in Rome?"}
  - &rome-call {calls: [{id: callRome1, name: get_weather, arguments: {city: Rome}}]}
  - &rome-result {result: "21", call_id: callRome1}
  - &rome-answer {assistant: It is 21 degrees.}
  - &examples [*paris, *paris-call, *paris-result, *paris-answer, *rome, *rome-call, *rome-result, *rome-answer]
  - &oslo [{calls: [{name: get_weather, arguments: {city: Oslo}}]}]
  - &thinks
    chat: {reasoning_effort: low}
    responses: {reasoning: {effort: low, summary: auto}}
    messages: {max_tokens: 1100, thinking: {type: enabled, budget_tokens: 1024}}
    ollama: {think: true}
  # Not every model thinks, or can stop thinking. One that cannot may say so.
  - &if-it-can
    - {for: errors.no-5xx, status: [200, 400, 422]}
    - provided: {status: 200}
  - &history-is-accepted {for: tools.round-trip, status: 200}

scenarios:
  - id: call
    covers: [reply.no-markup]
    apis: *every
    via: [http]
    send: {history: *examples, user: "Weather in Oslo?", tools: [get_weather]}
    operator: *oslo
    expect: *history-is-accepted
    then:
      - send: {results: ["12"]}
        expect: *history-is-accepted
        operator: [{text: It is 12 degrees.}]

  - id: call-after-a-result
    covers: [reply.no-markup]
    apis: *every
    via: [http]
    send:
      history: [{user: "Use get_weather for Paris, and then get_time."}, *paris-call, *paris-result]
      tools: [get_weather, get_time]
    operator: [{calls: [{name: get_time, arguments: {}}]}]
    expect: *history-is-accepted

  - id: thinking
    covers: [reply.no-markup]
    capability: thinking
    apis: *every
    via: [http]
    send: {<<: *thinks, user: "What is 17 times 3?"}
    operator: [{text: "51"}]
    expect: *if-it-can
    accept:
      before-a-call: {history: *examples, user: "Weather in Oslo?", tools: [get_weather], operator: *oslo}
      # Anthropic wants a call's own thinking back with its result, so this turn of calls is over.
      after-a-result:
        history: [*paris, *paris-call, *paris-result, *paris-answer]
        user: Is that warm?
        tools: [get_weather]
        operator: [{text: It is mild.}]
      on-a-result:
        apis: [chat, responses, ollama]
        history: [*paris, *paris-call, *paris-result]
        user: null
        tools: [get_weather]
        operator: [{text: It is 18 degrees.}]
      turned-off:
        covers: [reply.nothing-unasked]
        chat: {reasoning_effort: none}
        responses: {reasoning: {effort: none}}
        messages: {thinking: {type: disabled}}
        ollama: {think: false}

  - id: pace
    covers: [stream.as-written]
    experiment: pace
    apis: *every
    stream: true
    send: {user: Write a long story about the sea.}
    expect: {for: stream.text, status: 200}
    accept:
      # Each of these gives a server a reason to look at the text before it passes it on.
      as-an-agent:
        history: [{user: "Get the weather in Paris. Then write a long story about it."}, *paris-call, *paris-result]
        user: null
        tools: [get_weather]
        headers: {accept-encoding: "gzip, deflate"}
        chat: {stop: [THE END]}
        messages: {stop_sequences: [THE END]}
        ollama: {options: {stop: [THE END]}}
        expect: *history-is-accepted
      thinking:
        <<: *thinks
        user: Write a story of sixty words about the sea.
        expect: *if-it-can
