# Requests that leave the answerer no choice of kind, so that --operator model meets each kind of reply too.
scenarios:
  - id: custom-call
    covers: [wetware.custom.call]
    elsewhere: tools.custom
    capability: forced-choice
    apis: [responses]
    via: [http]
    send: {user: Fix the typo., tools: [apply_patch], tool_choice: required}
    operator: [{calls: [{name: apply_patch, input: "+the"}]}]
    then: &results
      - send: {results: [Done.], tool_choice: none}

  - id: namespace-call
    covers: [wetware.namespace.call]
    elsewhere: tools.namespace
    capability: forced-choice
    apis: [responses]
    via: [http]
    send:
      user: What is the weather in Oslo?
      tools: [{name: world, description: Facts about the world., tools: [get_weather]}]
      tool_choice: required
    operator: [{calls: [{namespace: world, name: get_weather, arguments: {city: Oslo}}]}]
    then: *results

  - id: no-arguments
    covers: [wetware.exact]
    elsewhere: tools.choice.named
    capability: forced-choice
    via: [http]
    send: {user: "What time is it?", tools: [get_time], tool_choice: {name: get_time}}
    operator: [{calls: [{name: get_time, arguments: {}}]}]
    then: *results

  - id: annotations
    covers: [wetware.schema.annotations]
    capability: forced-choice
    stream: false
    via: [http]
    send:
      user: Log in.
      tools: [{name: f, parameters: {type: object, properties: {a: {type: string, default: x, encrypted: true}}}}]
      tool_choice: required
    operator: [{calls: [{name: f, arguments: {}}]}]

  - id: json-object
    covers: [wetware.output.json-object]
    capability: structured-output
    apis: [responses]
    via: [http]
    send: {user: Answer in JSON., responses: {text: {format: {type: json_object}}}}
    operator: [{text: '{"answer": 42}'}]
