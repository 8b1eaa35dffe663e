# The subset of JSON Schema that Wetware takes. arguments.yaml shows that each keyword is enforced.
anchors:
  - &plain
    user: hello
    tools: [{name: f, parameters: {type: object, properties: {a: {type: string}}}}]
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: every-keyword
    covers: [wetware.schema.supported]
    elsewhere: schemas.standard
    stream: false
    send:
      user: Book a room.
      tools:
        - name: book
          parameters: &everything
            type: object
            title: Booking
            description: A stay at the hotel.
            minProperties: 1
            maxProperties: 7
            properties:
              guest: {type: string, minLength: 1, maxLength: 40}
              nights: {type: integer, minimum: 1, maximum: 30}
              tip: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 100, multipleOf: 0.5}
              meals: {type: array, items: {type: string, enum: [breakfast, dinner]}, minItems: 1, maxItems: 2}
              currency: {type: string, const: EUR}
              smoking: {type: boolean}
              pets: {type: "null"}
            required: [guest]
            additionalProperties: false
    operator:
      - calls:
          - name: book
            arguments: {guest: Ada, nights: 2, tip: 7.5, meals: [dinner], currency: EUR, smoking: false, pets: null}
    expect:
      for: wetware.schema.supported
      seen: {/tools/0/parameters: *everything}

  - id: keywords-as-names
    covers: [wetware.schema.names]
    elsewhere: schemas.standard
    stream: false
    send:
      user: hello
      tools:
        - name: f
          parameters:
            type: object
            properties:
              pattern: {type: string}
              format: {type: string}
              $ref: {type: string}
              anyOf: {type: string}
              properties: {type: object, properties: {$schema: {type: string}, type: {type: string}}}
            required: [pattern, $ref]
    accept:
      in-enum: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, enum: [$ref, pattern]}}}}]}
      in-const: {tools: [{name: f, parameters: {type: object, properties: {a: {type: object, const: {$ref: "#"}}}}}]}
      in-default:
        tools:
          - name: f
            parameters:
              type: object
              properties:
                a: {type: object, default: {pattern: x, anyOf: []}}

  - id: dialect
    covers: [wetware.schema.dialect]
    elsewhere: schemas.standard
    stream: false
    send:
      user: hello
      tools: [{name: f, parameters: {type: object, $schema: "https://json-schema.org/draft/2020-12/schema"}}]
    refuse:
      draft-07: {tools: [{name: f, parameters: {type: object, $schema: "http://json-schema.org/draft-07/schema#"}}]}
      draft-2019:
        tools: [{name: f, parameters: {type: object, $schema: "https://json-schema.org/draft/2019-09/schema"}}]
      elsewhere:
        tools: [{name: f, parameters: {type: object, $schema: "https://wetcheck.invalid/draft/2020-12/schema"}}]
      not-text: {tools: [{name: f, parameters: {type: object, $schema: 2020}}]}
    refusal: *invalid

  - id: annotations
    covers: [wetware.schema.annotations]
    stream: false
    scripted: true
    send:
      user: Log in.
      tools:
        - name: log_in
          parameters:
            type: object
            properties:
              password: {type: string, encrypted: true}
              name: {type: string, encrypted: false}
              remember: {type: boolean, default: true}
    operator: [{calls: [{name: log_in, arguments: {password: swordfish}}]}]
    expect:
      calls: [{name: log_in, arguments: {password: swordfish}}]

  - id: rejected
    covers: [wetware.schema.rejected]
    stream: false
    send: *plain
    refuse:
      ref: {tools: [{name: f, parameters: {type: object, properties: {a: {$ref: "#"}}}}]}
      dynamic-ref: {tools: [{name: f, parameters: {type: object, properties: {a: {$dynamicRef: "#"}}}}]}
      external-ref:
        tools: [{name: f, parameters: {type: object, properties: {a: {$ref: "https://wetcheck.invalid/a.json"}}}}]
      all-of: {tools: [{name: f, parameters: {type: object, properties: {a: {allOf: [{type: string}]}}}}]}
      any-of: {tools: [{name: f, parameters: {type: object, properties: {a: {anyOf: [{type: string}]}}}}]}
      one-of: {tools: [{name: f, parameters: {type: object, properties: {a: {oneOf: [{type: string}]}}}}]}
      not: {tools: [{name: f, parameters: {type: object, properties: {a: {not: {type: string}}}}}]}
      pattern: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, pattern: ^a}}}}]}
      format: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, format: date}}}}]}
      pattern-properties: {tools: [{name: f, parameters: {type: object, patternProperties: {^a: {type: string}}}}]}
      at-the-root: {tools: [{name: f, parameters: {type: object, anyOf: [{required: [a]}]}}]}
      in-items:
        tools:
          - name: f
            parameters:
              type: object
              properties:
                a: {type: array, items: {type: string, pattern: ^a}}
      deep-down:
        tools:
          - name: f
            parameters:
              type: object
              properties:
                a: {$make: deep_schema, size: 6, of: {type: string, format: date}}
      under-a-property-named-default:
        tools: [{name: f, parameters: {type: object, properties: {default: {type: string, pattern: ^a}}}}]
      in-the-second-tool:
        tools: [get_time, {name: f, parameters: {type: object, properties: {a: {type: string, pattern: ^a}}}}]
    refusal: *invalid

  - id: forms
    covers: [wetware.schema.forms]
    stream: false
    send:
      user: hello
      tools:
        - name: f
          parameters:
            type: object
            properties: {a: {type: array, items: {type: string}, encrypted: true}}
            additionalProperties: true
    refuse:
      additional-properties-schema:
        tools: [{name: f, parameters: {type: object, additionalProperties: {type: string}}}]
      items-list:
        tools: [{name: f, parameters: {type: object, properties: {a: {type: array, items: [{type: string}]}}}}]
      items-boolean: {tools: [{name: f, parameters: {type: object, properties: {a: {type: array, items: true}}}}]}
      encrypted-text: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, encrypted: aes}}}}]}
    refusal: *invalid

  # The documentation lists what is supported and names some of what is rejected. These are in neither list.
  - id: other-keywords
    covers: [wetware.schema.other-keywords]
    stream: false
    send: *plain
    refuse:
      defs: {tools: [{name: f, parameters: {type: object, $defs: {a: {type: string}}}}]}
      id: {tools: [{name: f, parameters: {type: object, $id: "https://wetcheck.invalid/f.json"}}]}
      if-then: {tools: [{name: f, parameters: {type: object, if: {required: [a]}, then: {required: [b]}}}]}
      dependent-required: {tools: [{name: f, parameters: {type: object, dependentRequired: {a: [b]}}}]}
      property-names: {tools: [{name: f, parameters: {type: object, propertyNames: {maxLength: 3}}}]}
      unevaluated-properties: {tools: [{name: f, parameters: {type: object, unevaluatedProperties: false}}]}
      unique-items: {tools: [{name: f, parameters: {type: object, properties: {a: {type: array, uniqueItems: true}}}}]}
      prefix-items: {tools: [{name: f, parameters: {type: object, properties: {a: {type: array, prefixItems: [{}]}}}}]}
      contains: {tools: [{name: f, parameters: {type: object, properties: {a: {type: array, contains: {const: 1}}}}}]}
      examples: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, examples: [x]}}}}]}
      nullable: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, nullable: true}}}}]}
      made-up: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, x-widget: slider}}}}]}
    refusal: *invalid
