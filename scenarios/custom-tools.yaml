anchors:
  - &ask {user: Fix the typo., tools: [apply_patch]}
  - &patch {name: apply_patch, input: "*** Begin Patch\n-teh\n+the\n*** End Patch"}
  - &question {user: Fix the typo.}
  - &called {calls: [{id: call_1, <<: *patch}]}
  - &output {raw: {type: custom_tool_call_output, call_id: call_1, output: Done.}}
  - &edit {name: edit, custom: true}
  - &lark {type: grammar, syntax: lark}
  - &regex {type: grammar, syntax: regex}
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: round-trip
    covers: [wetware.custom.call]
    elsewhere: tools.custom
    apis: [responses]
    send: *ask
    operator: [{calls: [*patch]}]
    expect:
      fields: {/output/0/type: custom_tool_call}
    then:
      - send: {results: [Done.]}
        operator: [{text: The typo is fixed.}]

  - id: streamed
    covers: [wetware.stream.custom]
    elsewhere: tools.custom
    apis: [responses]
    stream: true
    scripted: true
    send: {<<: *ask, tools: [apply_patch, get_time]}
    operator: [{calls: [{name: apply_patch, input: {$make: text, size: 1001, text: "+", of: 🙂}}]}]
    accept:
      beside-a-function: {operator: [{calls: [*patch, {name: get_time, arguments: {}}, *patch]}]}

  - id: exact-text
    covers: [wetware.custom.exact]
    elsewhere: tools.custom
    apis: [responses]
    scripted: true
    send: *ask
    operator: [{calls: [{name: apply_patch, input: &spaced "\n  one\t\r\n\n two  \n"}]}]
    expect:
      calls: [{input: *spaced}]
    accept:
      looks-like-json:
        operator: [{calls: [{name: apply_patch, input: &json '{ "b":1e999,  "a" : "\u0041" }'}]}]
        expect:
          calls: [{input: *json}]

  - id: not-empty
    covers: [wetware.custom.nonempty]
    apis: [responses]
    stream: false
    send: *ask
    operator:
      - {calls: [{name: apply_patch, input: ""}], refused: true}
      - {calls: [*patch]}

  - id: named-choice
    covers: [wetware.custom.choice]
    elsewhere: tools.custom
    capability: forced-choice
    apis: [responses]
    stream: false
    send:
      <<: *ask
      responses: {tool_choice: {type: custom, name: apply_patch}}
    operator:
      - {text: Done., refused: true}
      - {calls: [*patch]}

  - id: history
    covers: [wetware.custom.history]
    elsewhere: tools.custom
    apis: [responses]
    stream: false
    send:
      tools: [apply_patch, get_time]
      history: [*question, *called, *output]
    refuse:
      no-output: {history: [*question, *called, {user: Never mind.}]}
      two-outputs: {history: [*question, *called, *output, *output]}
      no-call: {history: [*question, *output]}
      function-output:
        covers: [wetware.custom.history.kind]
        history: [*question, *called, {raw: {type: function_call_output, call_id: call_1, output: Done.}}]
      function-call:
        covers: [wetware.custom.history.kind]
        history: [*question, {calls: [{id: call_1, name: get_time, arguments: {}}]}, *output]
    refusal: *invalid

  - id: not-on-chat
    covers: [wetware.custom.not-on-chat]
    apis: [chat]
    stream: false
    send: {user: hello, tools: [get_time]}
    refuse:
      custom: {chat: {tools: [{type: custom, custom: {name: apply_patch, format: {type: text}}}]}}
      custom-as-on-responses: {chat: {tools: [{type: custom, name: apply_patch, format: {type: text}}]}}
      namespace:
        chat: {tools: [{type: namespace, name: n, description: Tools., tools: [{type: function, name: f}]}]}
    refusal: *invalid

  - id: grammar
    covers: [wetware.grammar.accepted]
    elsewhere: tools.custom
    apis: [responses]
    stream: false
    send:
      user: Pick a number.
      tools: [{<<: *edit, format: {<<: *lark, definition: 'start: /[0-9]+/'}}]
    operator: [{calls: [{name: edit, input: "42"}]}]
    expect:
      seen: {/tools/0/format/definition: 'start: /[0-9]+/'}
    accept:
      regex:
        tools: [{<<: *edit, format: {<<: *regex, definition: "[0-9]+"}}]
        expect:
          seen: {/tools/0/format/definition: "[0-9]+"}
    refuse:
      other-syntax:
        covers: [wetware.grammar.syntax]
        tools: [{<<: *edit, format: {type: grammar, syntax: ebnf, definition: 'start = "1";'}}]
      other-format:
        covers: [wetware.grammar.syntax]
        tools: [{<<: *edit, format: {type: xml}}]
      no-definition:
        covers: [wetware.tools.malformed]
        tools: [{<<: *edit, format: *lark}]
    refusal: *invalid

  - id: grammar-is-not-run
    covers: [wetware.grammar.not-run]
    apis: [responses]
    stream: false
    scripted: true
    send:
      user: Pick a number.
      tools: [{<<: *edit, format: {<<: *lark, definition: 'start: /[0-9]+/'}}]
    operator: [{calls: [{name: edit, input: not a number}]}]
    accept:
      regex: {tools: [{<<: *edit, format: {<<: *regex, definition: "^[0-9]+$"}}]}
      does-not-compile: {tools: [{<<: *edit, format: {<<: *regex, definition: "([0-9"}}]}

  - id: grammar-size
    covers: [wetware.grammar.size]
    apis: [responses]
    stream: false
    send:
      user: hello
      tools: [{<<: *edit, format: {<<: *regex, definition: {$make: text, size: grammar_bytes}}}]
    refuse:
      one-more:
        tools: [{<<: *edit, format: {<<: *regex, definition: {$make: text, size: grammar_bytes+1}}}]
      bytes-not-characters:
        tools: [{<<: *edit, format: {<<: *lark, definition: {$make: text, size: grammar_bytes+1, text: //, of: é}}}]
