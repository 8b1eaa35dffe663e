anchors:
  - &closed {type: object, properties: {b: {type: string}}, required: [b], additionalProperties: false}
  - &open {type: object, properties: {b: {type: string}}, required: [b]}
  - &optional {type: object, properties: {b: {type: string}}, additionalProperties: false}
  - &outer {type: object, required: [a], additionalProperties: false}
  - &loose {type: object, properties: {b: {type: string}, c: {type: string}}, required: [b]}
  - &f {name: f, strict: true}

scenarios:
  # OpenAI's Responses would make this schema strict, and the call would then break it in two ways.
  - id: off-by-default
    covers: [wetware.strict.default]
    stream: false
    send:
      user: Call f.
      tools: [{name: f, parameters: *loose}]
    operator: [{calls: [{name: f, arguments: {b: x, undeclared: 1}}]}]
    expect:
      - seen:
          /tools/0/parameters: *loose
          /tools/0: {$is: &not-strict {properties: {strict: {enum: [false, null]}}}}
      - apis: [responses]
        fields: {/tools: {$is: {items: {allOf: [*not-strict, {properties: {parameters: {const: *loose}}}]}}}}
    accept:
      turned-off: {apis: [chat, responses], tools: [{name: f, strict: false, parameters: *loose}]}

  - id: rules
    covers: [wetware.strict.rules]
    elsewhere: schemas.standard
    apis: [chat, responses]
    stream: false
    send: &strict
      user: hello
      tools: [{<<: *f, parameters: *closed}]
    accept:
      nested: {tools: [{<<: *f, parameters: {<<: *outer, properties: {a: *closed}}}]}
      in-items: {tools: [{<<: *f, parameters: {<<: *outer, properties: {a: {type: array, items: *closed}}}}]}
    refuse:
      open: {tools: [{<<: *f, parameters: *open}]}
      explicitly-open: {tools: [{<<: *f, parameters: {<<: *open, additionalProperties: true}}]}
      optional: {tools: [{<<: *f, parameters: *optional}]}
      nested-open: {tools: [{<<: *f, parameters: {<<: *outer, properties: {a: *open}}}]}
      nested-optional: {tools: [{<<: *f, parameters: {<<: *outer, properties: {a: *optional}}}]}
      nested-without-properties: {tools: [{<<: *f, parameters: {<<: *outer, properties: {a: {type: object}}}}]}
      open-in-items: {tools: [{<<: *f, parameters: {<<: *outer, properties: {a: {type: array, items: *open}}}}]}
      in-a-namespace:
        apis: [responses]
        tools: [{name: n, description: Tools., tools: [{<<: *f, parameters: *open}]}]
      open-and-nullable:
        tools: [{<<: *f, parameters: {<<: *outer, properties: {a: {<<: *open, type: [object, "null"]}}}}]
    refusal: &invalid {for: status.invalid, status: 400}

  - id: on-messages
    covers: [wetware.strict.messages]
    elsewhere: schemas.standard
    apis: [messages]
    stream: false
    send: *strict
    refuse:
      open: {tools: [{<<: *f, parameters: *open}]}
      optional: {tools: [{<<: *f, parameters: *optional}]}
    refusal: *invalid
