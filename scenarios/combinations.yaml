# Each rule in the other places where it holds, and features together: a server has a path of code for each.
anchors:
  - &oslo {name: get_weather, arguments: {city: Oslo}}
  - &rome {name: get_weather, arguments: {city: Rome}}
  - &patch {name: apply_patch, input: "+sun"}
  - &question {user: "What is the weather in Oslo?"}
  - &called {calls: [{id: call_1, <<: *oslo}]}
  - &answered {result: "18", call_id: call_1}
  - &called-twice {calls: [{id: call_1, <<: *oslo}, {id: call_2, <<: *rome}]}
  - &second-answer {result: "27", call_id: call_2}
  - &patched {calls: [{id: call_1, <<: *patch}]}
  - &additional {type: additional_tools, role: developer}
  - &f {type: function, name: f, parameters: {type: object}}
  - &patterned {type: object, properties: {a: {type: string, pattern: ^a}}}
  - &overflowing {type: object, properties: {a: {type: number, maximum: {$make: json, text: "1.8e308"}}}}
  - &too-deep {$make: deep_schema, size: schema_depth+3}
  - &too-wide {$make: wide_schema, size: schema_nodes+2}
  - &too-large {$make: padded_schema, size: schema_bytes+256}
  - &too-long {$make: text, size: description_bytes+1}
  - &grammar-too-long {type: grammar, syntax: regex, definition: {$make: text, size: grammar_bytes+1}}
  - &namespace {type: namespace, name: n, description: Tools., tools: [*f]}
  - &svg
    image:
      media_type: image/svg+xml
      data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSIxIiBoZWlnaHQ9IjEiLz4=
  - &usual [wetware.forms.usual]
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: a-tool-that-cannot-be-called
    covers: [wetware.schema.rejected]
    stream: false
    via: [http]
    send: {<<: *question, tools: [get_weather], tool_choice: none}
    refuse:
      choice-none: {tools: [get_weather, {name: f, parameters: *patterned}]}
      another-is-named: {tools: [get_weather, {name: f, parameters: *patterned}], tool_choice: {name: get_weather}}
      history-under-none:
        covers: [tools.history.unmatched]
        history: [*question, *answered]
    refusal: *invalid

  - id: limits-in-a-namespace
    covers: [wetware.limits.schema]
    apis: [responses]
    stream: false
    via: [http]
    send: {user: hello, tools: [&space {name: n, description: Tools., tools: [get_time]}]}
    refuse:
      bytes: {tools: [{<<: *space, tools: [{name: f, parameters: *too-large}]}]}
      depth: {covers: [wetware.limits.depth], tools: [{<<: *space, tools: [{name: f, parameters: *too-deep}]}]}
      nodes: {covers: [wetware.limits.nodes], tools: [{<<: *space, tools: [{name: f, parameters: *too-wide}]}]}
      number: {covers: [wetware.numbers.schema], tools: [{<<: *space, tools: [{name: f, parameters: *overflowing}]}]}
      grammar:
        covers: [wetware.grammar.size]
        tools: [{<<: *space, tools: [{name: c, custom: true, format: *grammar-too-long}]}]
      custom-tools-count:
        covers: [wetware.limits.tools]
        tools: {$make: list, size: tools+1, of: {name: "c{n}", custom: true}}
    refusal: *invalid

  - id: limits-in-additional-tools
    covers: [wetware.additional.rules]
    apis: [responses]
    stream: false
    via: [http]
    send: {user: hello, history: [{raw: {<<: *additional, tools: [*f]}}]}
    accept:
      named:
        covers: *usual
        tool_choice: {name: f}
        operator: &calls-f [{calls: [{name: f, arguments: {}}]}]
      required: {covers: [wetware.additional.merged], tool_choice: required, operator: *calls-f}
    refuse:
      bytes: {history: [{raw: {<<: *additional, tools: [{<<: *f, parameters: *too-large}]}}]}
      depth: {history: [{raw: {<<: *additional, tools: [{<<: *f, parameters: *too-deep}]}}]}
      nodes: {history: [{raw: {<<: *additional, tools: [{<<: *f, parameters: *too-wide}]}}]}
      number: {history: [{raw: {<<: *additional, tools: [{<<: *f, parameters: *overflowing}]}}]}
      description: {history: [{raw: {<<: *additional, tools: [{<<: *f, description: *too-long}]}}]}
      grammar: {history: [{raw: {<<: *additional, tools: [{type: custom, name: c, format: *grammar-too-long}]}}]}
      strict: {history: [{raw: {<<: *additional, tools: [{<<: *f, strict: true}]}}]}
      deferred: {history: [{raw: {<<: *additional, tools: [{<<: *f, defer_loading: true}]}}]}
      nested: {history: [{raw: {<<: *additional, tools: [{<<: *namespace, name: outer, tools: [*namespace]}]}}]}
    refusal: *invalid

  - id: request-in-bytes
    covers: [wetware.limits.request]
    capability: long-prompts
    stream: false
    via: [http]
    send: {user: {$make: text, size: 1000, of: é}}
    refuse:
      not-characters: {user: {$make: text, size: request_bytes+1, of: é}}
    refusal: {for: wetware.limits.request.status, status: 413}

  - id: choice-in-a-later-round
    covers: [wetware.choice.required]
    elsewhere: tools.choice.required
    capability: forced-choice
    stream: false
    via: [http]
    send: {tools: [get_weather], tool_choice: required, history: [*question, *called, *answered]}
    operator: [{text: Mild., refused: true}, {calls: [*rome]}]
    accept:
      none:
        elsewhere: tools.choice.none
        covers: [wetware.choice.none]
        tool_choice: none
        operator: [{calls: [*rome], refused: true}, {text: Mild.}]
      serial:
        elsewhere: tools.parallel.off
        covers: [wetware.parallel.off]
        parallel_tool_calls: false
        operator: [{calls: [*oslo, *rome], refused: true}, {calls: [*rome]}]

  - id: choice-of-custom-tools
    covers: [wetware.parallel.off]
    capability: forced-choice
    apis: [responses]
    stream: false
    via: [http]
    send: {user: Fix it., tools: [apply_patch, get_weather], parallel_tool_calls: false}
    operator: [{calls: [*patch, *oslo], refused: true}, {calls: [*patch]}]
    accept:
      none:
        covers: [wetware.choice.none]
        tool_choice: none
        operator: [{calls: [*patch], refused: true}, {text: I cannot.}]
      too-many:
        covers: [wetware.limits.calls]
        parallel_tool_calls: true
        operator: [{calls: {$make: list, size: calls+1, of: *patch}, refused: true}, {calls: [*patch]}]
      with-text:
        covers: [wetware.submit.text-or-calls]
        operator: [{text: Here., calls: [*patch], refused: true}, {calls: [*patch]}]
      json-output:
        covers: *usual
        user: Answer in JSON.
        responses: {text: {format: {type: json_object}}}
        operator: [{calls: [*oslo]}]

  - id: keywords-in-items
    covers: [wetware.arguments.schema]
    stream: false
    via: [http]
    send:
      user: Call f.
      tools:
        - name: f
          parameters:
            type: object
            properties:
              a:
                type: array
                items:
                  type: object
                  required: [b]
                  additionalProperties: false
                  properties: {b: {type: array, items: {type: integer, maximum: 9}}}
    operator:
      - {calls: [{name: f, arguments: {a: [{b: [1]}, {b: [1, 10]}]}}], refused: true}
      - {calls: [{name: f, arguments: {a: [{b: [1]}, {}]}}], refused: true}
      - {calls: [{name: f, arguments: {a: [{b: [1]}, {b: [], c: 1}]}}], refused: true}
      - {calls: [{name: f, arguments: {a: [{b: [1]}, {b: [1, 9]}]}}]}

  - id: history
    covers: [wetware.history.forms]
    elsewhere: history.forms
    stream: false
    via: [http]
    send:
      tools: [get_weather]
      history: [*question, *called-twice, *second-answer, *answered]
    accept:
      more-calls-than-one-reply-may-have:
        history:
          - *question
          - calls: {$make: list, size: 8, of: {id: "call_{n}", <<: *oslo}}
          - *answered
          - *second-answer
          - {result: "3", call_id: call_3}
          - {result: "4", call_id: call_4}
          - {result: "5", call_id: call_5}
          - {result: "6", call_id: call_6}
          - {result: "7", call_id: call_7}
          - {result: "8", call_id: call_8}
          - calls: [{id: call_9, <<: *rome}]
          - {result: "9", call_id: call_9}
      a-tool-that-is-gone: {elsewhere: history.forms, covers: *usual, tools: [get_time]}
      no-tools: {covers: *usual, tools: [], history: [*question]}
      whitespace:
        elsewhere: content.exact
        covers: [wetware.exact]
        system: "\n Be brief. \n"
        history: [*question, *called, {result: "\n  18\t\r\n", call_id: call_1}, {user: "    indented\n"}]
      custom-whitespace:
        elsewhere: tools.custom
        covers: [wetware.custom.exact]
        apis: [responses]
        tools: [apply_patch]
        history: [*question, {calls: [{id: call_1, name: apply_patch, input: "\n +sun \n"}]}, *answered]
    refuse:
      one-result-for-two-calls:
        covers: [tools.history.unanswered]
        history: [*question, *called-twice, *answered]
      only-the-last-result:
        covers: [tools.history.unanswered]
        history: [*question, *called-twice, *second-answer]
      number-in-the-second-call:
        covers: [wetware.numbers.history]
        history:
          - *question
          - calls: [{id: call_1, <<: *oslo}, {id: call_2, name: get_weather, arguments: '{"city": "", "a": 1e-309}'}]
          - *answered
          - *second-answer
    refusal: *invalid

  - id: images
    covers: [wetware.images.inline]
    elsewhere: images.input
    capability: images
    stream: false
    via: [http]
    send:
      history: [{user: [Look., {image: png}, {image: jpeg}]}, {assistant: Red.}, {user: And now?}]
    accept:
      jpeg-in-a-result:
        elsewhere: images.results
        covers: [wetware.images.results]
        apis: [responses, messages]
        tools: [get_weather]
        history: [*question, *called, {result: [{image: jpeg}], call_id: call_1}]
      in-a-custom-output:
        covers: [wetware.images.results]
        apis: [responses]
        tools: [apply_patch]
        history: [*question, *patched, {result: [{image: png}], call_id: call_1}]
    refuse:
      the-second: {covers: &unsupported [wetware.images.unsupported], history: [{user: [Look., {image: png}, *svg]}]}
      an-earlier-turn:
        covers: *unsupported
        history: [{user: [Look., *svg]}, {assistant: Red.}, {user: And now?}]
      svg-in-a-custom-output:
        covers: *unsupported
        apis: [responses]
        tools: [apply_patch]
        history: [*question, *patched, {result: [*svg], call_id: call_1}]
    refusal: *invalid

  # An operator gives one answer. A server may refuse to give two, or give both; the judge counts them.
  - id: two-choices
    covers: *usual
    apis: [chat]
    via: [http]
    send: {user: hello, chat: {n: 2}}
    expect: {status: [200, 400, 422]}

  - id: scheme-in-lower-case
    covers: *usual
    stream: false
    via: [http]
    send: {user: hello, key: none, headers: {authorization: "bearer {key}"}}
