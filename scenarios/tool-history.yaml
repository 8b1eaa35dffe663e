# Calls and results in a Wetware history. What every server demands of them is in tools.yaml.
anchors:
  - &question {user: "What is the weather in Oslo?"}
  - &call {id: call_1, name: get_weather, arguments: {city: Oslo}}
  - &called {calls: [*call]}
  - &answered {result: "18", call_id: call_1}
  - &double [{calls: [{name: double_integer, arguments: {value: 21}}]}]

scenarios:
  - id: responses-sample
    covers: [wetware.tools.sample]
    elsewhere: tools.round-trip
    apis: [responses]
    send:
      user: Use double_integer for 21, then report the result.
      tools: [double_integer]
      tool_choice: {name: double_integer}
      parallel_tool_calls: false
      responses: {store: false}
    operator: *double
    then: &report
      - send: {results: ['{"doubled": 42}'], tool_choice: none, parallel_tool_calls: null}
        operator: [{text: The result is 42.}]

  - id: chat-sample
    covers: [wetware.tools.sample]
    elsewhere: tools.round-trip
    apis: [chat]
    send:
      user: Use double_integer for 21, then report the result.
      tools: [double_integer]
      tool_choice: required
      parallel_tool_calls: false
    operator: *double
    then: *report

  - id: one-result-each
    covers: [wetware.history.one-result]
    elsewhere: tools.round-trip
    stream: false
    via: [http, openai]  # the other libraries will not send all of these
    send:
      tools: [get_weather]
      history: [*question, *called, *answered]
    accept:
      two-rounds:
        history: [*question, *called, *answered, {calls: [{<<: *call, id: call_2}]}, {result: "19", call_id: call_2}]
    refuse:
      two-results:
        history: [*question, *called, *answered, *answered]
      second-result-later:
        history: [*question, *called, *answered, {assistant: It is 18 degrees.}, *answered]
      ends-with-a-call:
        covers: [tools.history.unanswered, wetware.history.one-result]
        history: [*question, *called]
      earlier-call-without-result:
        covers: [tools.history.unanswered, wetware.history.one-result]
        history:
          - *question
          - *called
          - {user: Try again.}
          - {calls: [{<<: *call, id: call_2}]}
          - {result: "19", call_id: call_2}
      result-before-its-call:
        covers: [wetware.history.doubtful]
        history: [*question, *answered, *called]
      one-id-for-two-calls:
        covers: [wetware.history.doubtful]
        history: [*question, {calls: [*call, *call]}, *answered]
      arguments-not-json:
        covers: [wetware.history.doubtful]
        apis: [chat, responses]
        history: [*question, {calls: [{<<: *call, arguments: '{"city": '}]}, *answered]
      arguments-not-an-object:
        covers: [wetware.history.doubtful]
        history: [*question, {calls: [{<<: *call, arguments: '["Oslo"]'}]}, *answered]
    refusal: {for: status.invalid, status: 400}
