# Each limit on both sides. Where the documentation leaves the way of counting open, the `must` keeps a margin,
# and the exact edge is `wetware.limits.counting`.
anchors:
  - &numbered {name: "f{n}", parameters: {type: object}}
  - &f {name: f, parameters: {type: object}}
  - &exact [wetware.limits.counting]
  - &too-large {for: wetware.limits.request.status, status: 413}

scenarios:
  - id: tools
    covers: [wetware.limits.tools]
    stream: false
    send: {user: hello, tools: {$make: list, size: tools, of: *numbered}}
    refuse:
      one-more: {tools: {$make: list, size: tools+1, of: *numbered}}

  - id: tools-in-namespaces
    covers: [wetware.limits.tools]
    apis: [responses]
    stream: false
    send:
      user: hello
      tools:
        - get_time
        - &second {name: second, description: Two tools., tools: [get_weather, apply_patch]}
        - {name: many, description: Many tools., tools: {$make: list, size: tools-3, of: *numbered}}
    refuse:
      one-more:
        tools:
          - get_time
          - *second
          - {name: many, description: Many tools., tools: {$make: list, size: tools-2, of: *numbered}}

  - id: calls
    covers: [wetware.limits.calls]
    capability: parallel-tools
    send: {user: "What is the weather everywhere?", tools: [get_weather]}
    operator:
      - calls: {$make: list, size: calls+1, of: &call {name: get_weather, arguments: {city: "City {n}"}}}
        refused: true
      - {calls: {$make: list, size: calls, of: *call}}
    then:
      - send: {results: ["18"]}

  - id: description
    covers: [wetware.limits.description]
    stream: false
    send:
      user: hello
      tools: [{<<: *f, description: &longest {$make: text, size: description_bytes}}]
    accept:
      two-byte-characters: {tools: [{<<: *f, description: {$make: text, size: description_bytes, of: é}}]}
      each-of-two: {tools: [{<<: *f, description: *longest}, {<<: *f, name: g, description: *longest}]}
      custom: {apis: [responses], tools: [{name: c, custom: true, description: *longest}]}
      namespace: {apis: [responses], tools: [{name: n, description: *longest, tools: [get_time]}]}
    refuse:
      one-more: {tools: [{<<: *f, description: &too-long {$make: text, size: description_bytes+1}}]}
      bytes-not-characters: {tools: [{<<: *f, description: {$make: text, size: description_bytes+1, of: é}}]}
      custom-one-more: {apis: [responses], tools: [{name: c, custom: true, description: *too-long}]}
      leaf-one-more:
        apis: [responses]
        tools: [{name: n, description: Tools., tools: [{<<: *f, description: *too-long}]}]
      namespace-one-more: {apis: [responses], tools: [{name: n, description: *too-long, tools: [get_time]}]}

  - id: schema-bytes
    covers: [wetware.limits.schema]
    stream: false
    send:
      user: hello
      tools: [{name: f, parameters: {$make: padded_schema, size: schema_bytes-256}}]
    accept:
      exactly: {covers: *exact, tools: [{name: f, parameters: {$make: padded_schema, size: schema_bytes}}]}
    refuse:
      over: {tools: [{name: f, parameters: {$make: padded_schema, size: schema_bytes+256}}]}
      bytes-not-characters: {tools: [{name: f, parameters: {$make: padded_schema, size: schema_bytes+256, of: é}}]}
      one-more: {covers: *exact, tools: [{name: f, parameters: {$make: padded_schema, size: schema_bytes+1}}]}

  # Eight levels of schema are fifteen of JSON. Not counting the root or the leaf takes two levels off.
  - id: schema-depth
    covers: [wetware.limits.depth]
    stream: false
    send:
      user: hello
      tools: [{name: f, parameters: {$make: deep_schema, size: 8}}]
    accept:
      exactly: {covers: *exact, tools: [{name: f, parameters: {$make: deep_schema, size: schema_depth}}]}
    refuse:
      over: {tools: [{name: f, parameters: {$make: deep_schema, size: schema_depth+3}}]}
      one-more: {covers: *exact, tools: [{name: f, parameters: {$make: deep_schema, size: schema_depth+1}}]}
      one-more-by-items:
        covers: *exact
        tools: [{name: f, parameters: {$make: deep_schema, size: schema_depth, of: {type: array, items: {}}}}]

  # Sixty schemas stay under 256 even if every JSON key and value is a node.
  - id: schema-nodes
    covers: [wetware.limits.nodes]
    stream: false
    send:
      user: hello
      tools: [{name: f, parameters: {$make: wide_schema, size: 60}}]
    accept:
      exactly: {covers: *exact, tools: [{name: f, parameters: &widest {$make: wide_schema, size: schema_nodes}}]}
      each-of-two: {covers: *exact, tools: [{name: f, parameters: *widest}, {name: g, parameters: *widest}]}
    refuse:
      over: {tools: [{name: f, parameters: {$make: wide_schema, size: schema_nodes+2}}]}
      one-more: {covers: *exact, tools: [{name: f, parameters: {$make: wide_schema, size: schema_nodes+1}}]}

  # Padded with spaces, so that no limit on the prompt has a say.
  - id: request
    covers: [wetware.limits.request]
    capability: long-prompts
    apis: [chat, responses, messages, count_tokens]
    stream: false
    send: {user: hello, pad_to: request_bytes}
    accept:
      chunked: {covers: [wetware.limits.request.chunked], transfer: chunked}
      compressed: {covers: [wetware.limits.request.gzip], transfer: gzip}
    refuse:
      one-more: {pad_to: request_bytes+1}
      chunked-one-more: {pad_to: request_bytes+1, transfer: chunked}
      compressed-one-more: {pad_to: request_bytes+1, transfer: gzip}
    refusal: *too-large

  - id: prompt
    covers: [wetware.limits.prompt]
    capability: long-prompts
    stream: false
    send: {user: {$make: text, size: prompt_bytes-2048}}
    refuse:
      over: {user: {$make: text, size: prompt_bytes+1}}
      bytes-not-characters: {user: {$make: text, size: prompt_bytes+1, of: é}}
      in-two-messages: {system: {$make: text, size: 4096}}
    refusal: *too-large

  - id: reply
    covers: [wetware.limits.reply]
    stream: false
    send: {user: Tell me everything., tools: [get_weather]}
    operator:
      - {text: {$make: text, size: reply_bytes+1, of: é}, refused: true}
      - {text: {$make: text, size: reply_bytes-1024}}
    accept:
      exactly: {covers: *exact, operator: [{text: {$make: text, size: reply_bytes, of: é}}]}
      calls:
        operator:
          - {calls: [{name: get_weather, arguments: {city: {$make: text, size: reply_bytes+1}}}], refused: true}
          - {calls: [{name: get_weather, arguments: {city: {$make: text, size: reply_bytes-1024}}}]}
