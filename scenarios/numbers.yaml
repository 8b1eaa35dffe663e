# The three rules on numbers, in each of the three places. Each bad number breaks one rule only.
anchors:
  - &longest {$make: number, size: number_bytes}
  - &exponent-308 {$make: json, text: "1.7e+308"}
  - &exponent-minus-308 {$make: json, text: "1e-308"}
  - &too-long {$make: number, size: number_bytes+1}
  - &long-integer {$make: number, size: number_bytes+1, text: "1"}
  - &exponent-309 {$make: json, text: "0.1e309"}
  - &exponent-minus-309 {$make: json, text: "1E-309"}
  - &zero-exponent-309 {$make: json, text: "0e+309"}
  - &overflow {$make: json, text: "1.8e308"}
  - &negative-overflow {$make: json, text: "-2e308"}
  - &f [{name: f, parameters: {type: object}}]
  - &ask {user: Call f.}
  - &call {id: call_1, name: f}
  - &result {result: done, call_id: call_1}
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: in-a-schema
    covers: [wetware.numbers.schema]
    stream: false
    send:
      user: hello
      tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: 1.5}}}}]
    accept:
      longest:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *longest}}}}]
      exponent-308:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *exponent-308}}}}]
      exponent-minus-308:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *exponent-minus-308}}}}]
      in-a-string:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: string, const: "1e999"}}}}]
    refuse:
      too-long:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *too-long}}}}]
      exponent-309:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *exponent-309}}}}]
      exponent-minus-309:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *exponent-minus-309}}}}]
      zero-exponent-309:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *zero-exponent-309}}}}]
      overflow:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *overflow}}}}]
      negative-overflow:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *negative-overflow}}}}]
      long-integer:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, maximum: *long-integer}}}}]
      in-an-enum:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, enum: [1, *too-long]}}}}]
      in-a-default:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: array, default: [*exponent-309]}}}}]
    refusal: *invalid

  - id: in-arguments
    covers: [wetware.numbers.arguments]
    stream: false
    scripted: true
    send: {<<: *ask, tools: *f}
    operator:
      - {calls: [{name: f, arguments: {a: *too-long}}], refused: true}
      - {calls: [{name: f, arguments: {a: *long-integer}}], refused: true}
      - {calls: [{name: f, arguments: {a: *longest}}]}
    accept:
      exponent:
        operator:
          - {calls: [{name: f, arguments: '{"a": 0.1e309}'}], refused: true}
          - {calls: [{name: f, arguments: '{"a": [{"b": 0e+309}]}'}], refused: true}
          - {calls: [{name: f, arguments: '{"a": 1e308}'}]}
      negative-exponent:
        operator:
          - {calls: [{name: f, arguments: '{"a": 1E-309}'}], refused: true}
          - {calls: [{name: f, arguments: '{"a": 1E-308}'}]}
      overflow:
        operator:
          - {calls: [{name: f, arguments: '{"a": 1.8e308}'}], refused: true}
          - {calls: [{name: f, arguments: '{"a": -2e308}'}], refused: true}
          - {calls: [{name: f, arguments: '{"a": 1.7e308}'}]}
      in-a-string:
        operator: [{calls: [{name: f, arguments: {a: "1e999"}}]}]

  - id: in-history
    covers: [wetware.numbers.history]
    stream: false
    send:
      tools: *f
      history: [*ask, {calls: [{<<: *call, arguments: {a: 1.5}}]}, *result]
    accept:
      longest: {history: [*ask, {calls: [{<<: *call, arguments: {a: *longest}}]}, *result]}
      exponent-308: {history: [*ask, {calls: [{<<: *call, arguments: {a: *exponent-308}}]}, *result]}
      exponent-minus-308: {history: [*ask, {calls: [{<<: *call, arguments: {a: *exponent-minus-308}}]}, *result]}
      in-a-string: {history: [*ask, {calls: [{<<: *call, arguments: {a: "1e999"}}]}, *result]}
    refuse:
      too-long: {history: [*ask, {calls: [{<<: *call, arguments: {a: *too-long}}]}, *result]}
      exponent-309: {history: [*ask, {calls: [{<<: *call, arguments: {a: *exponent-309}}]}, *result]}
      exponent-minus-309: {history: [*ask, {calls: [{<<: *call, arguments: {a: *exponent-minus-309}}]}, *result]}
      zero-exponent-309: {history: [*ask, {calls: [{<<: *call, arguments: {a: *zero-exponent-309}}]}, *result]}
      overflow: {history: [*ask, {calls: [{<<: *call, arguments: {a: *overflow}}]}, *result]}
      negative-overflow: {history: [*ask, {calls: [{<<: *call, arguments: {a: *negative-overflow}}]}, *result]}
      long-integer: {history: [*ask, {calls: [{<<: *call, arguments: {a: *long-integer}}]}, *result]}
      nested: {history: [*ask, {calls: [{<<: *call, arguments: {a: [{b: *too-long}]}}]}, *result]}
    refusal: *invalid
