# Wetware checks the operator's arguments against the schema, although none of these functions is strict.
anchors:
  - &oslo {name: get_weather, arguments: {city: Oslo}}

scenarios:
  - id: a-json-object
    covers: [wetware.arguments.object]
    stream: false
    send: {user: "What time is it?", tools: [get_time]}
    operator:
      - {calls: [{name: get_time, arguments: "{"}], refused: true}
      - {calls: [{name: get_time, arguments: "[]"}], refused: true}
      - {calls: [{name: get_time, arguments: "null"}], refused: true}
      - {calls: [{name: get_time, arguments: "{} {}"}], refused: true}
      - {calls: [{name: get_time, arguments: '{"a": NaN}'}], refused: true}
      - {calls: [{name: get_time, arguments: "{}"}]}

  - id: each-call
    covers: [wetware.arguments.schema]
    stream: false
    send: {user: "What is the weather in Oslo?", tools: [get_weather]}
    operator:
      - {calls: [{name: get_weather, arguments: {}}], refused: true}
      - {calls: [*oslo, {name: get_weather, arguments: {city: 7}}], refused: true}
      - {calls: [*oslo]}

  - id: keyword
    covers: [wetware.arguments.schema, wetware.schema.supported]
    stream: false
    send:
      user: Call f.
      tools: [{name: f, parameters: {type: object, properties: {a: {type: object}}}}]
    operator:
      - {calls: [{name: f, arguments: {a: []}}], refused: true}
      - {calls: [{name: f, arguments: {a: {}}}]}
    accept:
      string:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: string}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 7}}], refused: true}
          - {calls: [{name: f, arguments: {a: null}}], refused: true}
          - {calls: [{name: f, arguments: {a: "7"}}]}
      integer:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: integer}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 1.5}}], refused: true}
          - {calls: [{name: f, arguments: {a: "1"}}], refused: true}
          - {calls: [{name: f, arguments: {a: true}}], refused: true}
          - {calls: [{name: f, arguments: {a: 1}}]}
      number:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: "1.5"}}], refused: true}
          - {calls: [{name: f, arguments: {a: false}}], refused: true}
          - {calls: [{name: f, arguments: {a: 1.5}}]}
      boolean:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: boolean}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 0}}], refused: true}
          - {calls: [{name: f, arguments: {a: "true"}}], refused: true}
          - {calls: [{name: f, arguments: {a: false}}]}
      array:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: array}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: {}}}], refused: true}
          - {calls: [{name: f, arguments: {a: []}}]}
      enum:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: string, enum: [red, blue]}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: Red}}], refused: true}
          - {calls: [{name: f, arguments: {a: red}}]}
      enum-of-numbers:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: integer, enum: [1, 2]}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 3}}], refused: true}
          - {calls: [{name: f, arguments: {a: 2}}]}
      const:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: integer, const: 1}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 2}}], refused: true}
          - {calls: [{name: f, arguments: {a: true}}], refused: true}
          - {calls: [{name: f, arguments: {a: 1}}]}
      minimum:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: integer, minimum: -1000}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: -1001}}], refused: true}
          - {calls: [{name: f, arguments: {a: -1000}}]}
      maximum:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: integer, maximum: 1000}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 1001}}], refused: true}
          - {calls: [{name: f, arguments: {a: 1000}}]}
      exclusive-minimum:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, exclusiveMinimum: 0}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 0}}], refused: true}
          - {calls: [{name: f, arguments: {a: 0.5}}]}
      exclusive-maximum:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, exclusiveMaximum: 1}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 1}}], refused: true}
          - {calls: [{name: f, arguments: {a: 0.5}}]}
      multiple-of:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: integer, multipleOf: 5}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 12}}], refused: true}
          - {calls: [{name: f, arguments: {a: 15}}]}
      # A length counts characters, not bytes or UTF-16 units.
      min-length:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: string, minLength: 2}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 🙂}}], refused: true}
          - {calls: [{name: f, arguments: {a: ab}}]}
      max-length:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: string, maxLength: 2}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: abc}}], refused: true}
          - {calls: [{name: f, arguments: {a: 🙂🙂}}]}
      items:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: array, items: {type: integer}}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: [1, two]}}], refused: true}
          - {calls: [{name: f, arguments: {a: [1, 2]}}]}
      min-items:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: array, minItems: 2}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: [1]}}], refused: true}
          - {calls: [{name: f, arguments: {a: [1, 2]}}]}
      max-items:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: array, maxItems: 2}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: [1, 2, 3]}}], refused: true}
          - {calls: [{name: f, arguments: {a: [1, 2]}}]}
      min-properties:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: object, minProperties: 1}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: {}}}], refused: true}
          - {calls: [{name: f, arguments: {a: {b: 1}}}]}
      max-properties:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: object, maxProperties: 1}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: {b: 1, c: 2}}}], refused: true}
          - {calls: [{name: f, arguments: {a: {b: 1}}}]}
      required:
        tools:
          - name: f
            parameters:
              type: object
              properties: {a: {type: object, properties: {b: {type: integer}}, required: [b]}}
        operator:
          - {calls: [{name: f, arguments: {a: {c: 1}}}], refused: true}
          - {calls: [{name: f, arguments: {a: {b: 1}}}]}
      additional-properties:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: object, additionalProperties: false}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: {b: 1}}}], refused: true}
          - {calls: [{name: f, arguments: {a: {}}}]}
      type-list:
        covers: [wetware.schema.type-list]
        tools: [{name: f, parameters: {type: object, properties: {a: {type: [string, "null"]}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 7}}], refused: true}
          - {calls: [{name: f, arguments: {a: null}}]}
      decimal-multiple:
        covers: [wetware.arguments.decimal]
        tools: [{name: f, parameters: {type: object, properties: {a: {type: number, multipleOf: 0.1}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 0.35}}], refused: true}
          - {calls: [{name: f, arguments: {a: 0.3}}]}

  # In many languages a bound of zero, or a constant of false or null, looks like no keyword at all.
  - id: edge-values
    covers: [wetware.arguments.schema]
    stream: false
    via: [http]
    send:
      user: Call f.
      tools:
        - name: f
          parameters:
            type: object
            required: [unit]
            properties:
              unit: {type: string, default: metres}
              least: {type: integer, minimum: 0}
              most: {type: integer, maximum: 0}
              text: {type: string, maxLength: 0}
              list: {type: array, maxItems: 0}
              "no": {type: boolean, const: false}
              nothing: {type: "null"}
    operator:
      - {calls: [{name: f, arguments: {}}], refused: true}
      - {calls: [{name: f, arguments: {unit: "", least: -1}}], refused: true}
      - {calls: [{name: f, arguments: {unit: "", most: 1}}], refused: true}
      - {calls: [{name: f, arguments: {unit: "", text: a}}], refused: true}
      - {calls: [{name: f, arguments: {unit: "", list: [1]}}], refused: true}
      - {calls: [{name: f, arguments: {unit: "", "no": true}}], refused: true}
      - {calls: [{name: f, arguments: {unit: "", nothing: 0}}], refused: true}
      - {calls: [{name: f, arguments: {unit: "", least: 0, most: 0, text: "", list: [], "no": false, nothing: null}}]}
    accept:
      exact-numbers:
        covers: [wetware.arguments.by-value]
        tools: [{name: f, parameters: {type: object, properties: {a: {type: integer, maximum: 9007199254740992}}}}]
        operator:
          - {calls: [{name: f, arguments: {a: 9007199254740993}}], refused: true}
          - {calls: [{name: f, arguments: '{"a": 1.0}'}]}
