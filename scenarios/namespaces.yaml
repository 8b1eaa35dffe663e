# Namespaces and additional_tools, which only Responses has.
anchors:
  - &world {name: world, description: Use these for facts about the world., tools: [get_weather, apply_patch]}
  - &ask {user: "What is the weather in Oslo?", tools: [*world]}
  - &bare {name: get_weather, arguments: {city: Oslo}}
  - &oslo {<<: *bare, namespace: world}
  - &additional {type: additional_tools, role: developer}
  - &extra {type: function, name: extra, parameters: {type: object, properties: {a: {type: string}}}}
  - &numbered {type: function, name: "f{n}", parameters: {type: object}}
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: round-trip
    covers: [wetware.namespace.call, wetware.namespace.guidance]
    elsewhere: tools.namespace
    apis: [responses]
    scripted: true
    send: *ask
    operator: [{calls: [*oslo]}]
    expect:
      - calls: [*oslo]
      - for: wetware.namespace.guidance
        seen: {/tools/0/namespace_description: Use these for facts about the world.}
    then:
      - send: {results: ["18"]}
        operator: [{text: It is 18 degrees.}]
    accept:
      custom:
        operator: [{calls: [&patch {namespace: world, name: apply_patch, input: "+sun"}]}]
        expect: {calls: [*patch]}

  - id: routing
    covers: [wetware.namespace.call]
    elsewhere: tools.namespace
    apis: [responses]
    stream: false
    send: {<<: *ask, tool_choice: required}
    operator:
      - {text: Mild., refused: true}
      - {calls: [*bare], refused: true}
      - {calls: [{<<: *bare, namespace: elsewhere}], refused: true}
      - {calls: [*oslo]}
    accept:
      # The same leaf name twice, each with its own schema.
      same-leaf-name:
        tools:
          - *world
          - name: mars
            description: Use these for facts about Mars.
            tools:
              - {name: get_weather, parameters: {type: object, properties: {sol: {type: integer}}, required: [sol]}}
        operator:
          - {calls: [{<<: *bare, namespace: mars}], refused: true}
          - {calls: [*oslo, {namespace: mars, name: get_weather, arguments: {sol: 7}}]}

  - id: named-choice
    covers: [wetware.namespace.named-choice]
    capability: forced-choice
    apis: [responses]
    stream: false
    send: {<<: *ask, tools: [*world, get_weather], tool_choice: {name: get_weather}}
    operator:
      - {calls: [*oslo], refused: true}
      - {calls: [*bare]}
    refuse:
      leaf: {tools: [*world]}
      dotted: {tool_choice: {name: world.get_weather}}
      namespace: {tool_choice: {name: world}}
      leaf-with-namespace:
        tools: [*world]
        responses: {tool_choice: {type: function, name: get_weather, namespace: world}}
    refusal: *invalid

  - id: unsupported
    covers: [wetware.namespace.deferred]
    apis: [responses]
    stream: false
    send: *ask
    refuse:
      deferred: {tools: [&deferred {name: f, parameters: {type: object}, extra: {defer_loading: true}}]}
      deferred-leaf: {tools: [{<<: *world, tools: [*deferred]}]}
      deferred-custom: {tools: [{name: c, custom: true, extra: {defer_loading: true}}]}
      tool-search: {responses: {tools: [{type: tool_search}]}}
      nested:
        covers: [wetware.namespace.nested]
        tools: [{name: outer, description: Everything., tools: [*world]}]
      hosted-leaf:
        covers: [wetware.responses.hosted-tools]
        responses: {tools: [{type: namespace, name: world, description: Facts., tools: [{type: web_search}]}]}
      leaf-with-a-pattern:
        covers: [wetware.schema.rejected]
        tools: [{<<: *world, tools: [{name: f, parameters: {type: object, properties: {a: {pattern: ^a}}}}]}]
    refusal: *invalid

  - id: additional-tools
    covers: [wetware.additional.merged]
    apis: [responses]
    scripted: true
    send:
      history: [{raw: {<<: *additional, tools: [*extra]}}]
      user: Use both tools.
      tools: [get_weather]
    operator: [{calls: [*bare, &extra-call {name: extra, arguments: {a: x}}]}]
    then:
      - send: {results: ["18", done]}
    accept:
      alone: {tools: null, operator: [{calls: [*extra-call, *extra-call]}]}
      namespace-and-custom:
        history:
          - raw:
              <<: *additional
              tools:
                - {type: namespace, name: more, description: More tools., tools: [*extra]}
                - {type: custom, name: note, format: {type: text}}
        operator: [{calls: [{<<: *extra-call, namespace: more}, {name: note, input: Remember this.}]}]

  - id: additional-rules
    covers: [wetware.additional.rules]
    apis: [responses]
    stream: false
    send:
      history: [{raw: {<<: *additional, tools: {$make: list, size: tools-1, of: *numbered}}}]
      user: hello
      tools: [get_weather]
    accept:
      arguments-are-checked:
        history: [{raw: {<<: *additional, tools: [*extra]}}]
        operator:
          - {calls: [{name: extra, arguments: {a: 7}}], refused: true}
          - {calls: [*extra-call]}
    refuse:
      one-more: {tools: [get_weather, get_time]}
      hosted: {history: [{raw: {<<: *additional, tools: [{type: web_search}]}}]}
      pattern:
        history:
          - raw: {<<: *additional, tools: [{<<: *extra, parameters: {type: object, properties: {a: {pattern: ^a}}}}]}
      user-role:
        covers: [wetware.additional.role]
        history: [{raw: {<<: *additional, role: user, tools: [*extra]}}]
      name-taken:
        covers: [wetware.tools.doubtful]
        history: [{raw: {<<: *additional, tools: [{<<: *extra, name: get_weather}]}}]
    refusal: *invalid
