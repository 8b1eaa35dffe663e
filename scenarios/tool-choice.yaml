# Wetware holds its operator to the request's tool choice.
anchors:
  - &oslo {name: get_weather, arguments: {city: Oslo}}
  - &rome {name: get_weather, arguments: {city: Rome}}
  - &time {name: get_time, arguments: {}}
  - &ask {user: "What is the weather in Oslo and in Rome?", tools: [get_weather, get_time]}

scenarios:
  - id: none
    covers: [wetware.choice.none]
    elsewhere: tools.choice.none
    capability: forced-choice
    stream: false
    send: {<<: *ask, tool_choice: none}
    operator:
      - {calls: [*oslo], refused: true}
      - {text: I cannot look.}

  - id: required
    covers: [wetware.choice.required]
    elsewhere: tools.choice.required
    capability: forced-choice
    stream: false
    send: {<<: *ask, tool_choice: required}
    operator:
      - {text: Mild., refused: true}
      - {calls: [*oslo]}
    accept:
      several: {operator: [{calls: [*oslo, *time]}]}
    refuse:
      no-tools: {covers: [wetware.choice.needs-tools], tools: null}

  - id: named
    covers: [wetware.choice.named]
    elsewhere: tools.choice.named
    capability: forced-choice
    stream: false
    send: {<<: *ask, tool_choice: {name: get_weather}}
    operator:
      - {text: Mild., refused: true}
      - {calls: [*oslo]}
    accept:
      not-another: {operator: [{calls: [*time], refused: true}, {calls: [*oslo]}]}
      not-with-another: {operator: [{calls: [*oslo, *time], refused: true}, {calls: [*oslo]}]}
      not-twice:
        elsewhere: ""
        parallel_tool_calls: true
        operator: [{calls: [*oslo, *rome], refused: true}, {calls: [*oslo]}]

  - id: parallel-off
    covers: [wetware.parallel.off]
    elsewhere: tools.parallel.off
    capability: parallel-tools
    stream: false
    send: {<<: *ask, parallel_tool_calls: false}
    operator:
      - {calls: [*oslo, *rome], refused: true}
      - {calls: [*oslo]}
    accept:
      required: {tool_choice: required}
      text: {operator: [{text: Mild.}]}

  - id: parallel-by-default
    covers: [wetware.parallel.default]
    elsewhere: tools.parallel
    capability: parallel-tools
    stream: false
    scripted: true
    send: *ask
    operator: [{calls: [*oslo, *time, *rome]}]
    accept:
      turned-on: {parallel_tool_calls: true}

  - id: spelling
    covers: [wetware.choice.values]
    stream: false
    via: [http, openai, anthropic]  # the other libraries will not send all of these
    send: *ask
    refuse:
      unknown-word: {body: {tool_choice: sometimes}}
      unknown-type: {body: {tool_choice: {type: sometimes}}}
      no-name:
        chat: {tool_choice: {type: function, function: {}}}
        responses: {tool_choice: {type: function}}
        messages: {tool_choice: {type: tool}}
      another-apis:
        chat: {tool_choice: {type: function, name: get_weather}}
        responses: {tool_choice: {type: function, function: {name: get_weather}}}
        messages: {tool_choice: required}
    refusal: {for: status.invalid, status: 400}
