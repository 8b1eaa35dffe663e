# Definitions that are wrong in themselves. Keywords outside the subset are in schemas.yaml.
scenarios:
  - id: malformed
    covers: [wetware.tools.malformed]
    stream: false
    via: [http, openai, anthropic]  # the other libraries will not send all of these
    send:
      user: hello
      tools: [{name: f, parameters: {type: object, properties: {a: {type: string}}}}]
    refuse:
      not-an-object: {body: {tools: [f]}}
      no-name:
        chat: {tools: [{type: function, function: {parameters: {type: object}}}]}
        responses: {tools: [{type: function, parameters: {type: object}}]}
        messages: {tools: [{input_schema: {type: object}}]}
      another-apis-form:
        chat: {tools: [{type: function, name: f, parameters: {type: object}}]}
        responses: {tools: [{type: function, function: {name: f, parameters: {type: object}}}]}
        messages: {tools: [{type: function, function: {name: f, parameters: {type: object}}}]}
      empty-name: {tools: [{name: "", parameters: {type: object}}]}
      schema-is-text: {tools: [{name: f, parameters: object}]}
      unknown-type: {tools: [{name: f, parameters: {type: object, properties: {a: {type: text}}}}]}
      properties-is-a-list: {tools: [{name: f, parameters: {type: object, properties: [a]}}]}
      property-is-text: {tools: [{name: f, parameters: {type: object, properties: {a: string}}}]}
      required-is-text: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string}}, required: a}}]}
      enum-is-text: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, enum: a}}}}]}
      bound-is-text: {tools: [{name: f, parameters: {type: object, properties: {a: {type: number, minimum: "1"}}}}]}
      negative-length: {tools: [{name: f, parameters: {type: object, properties: {a: {type: string, minLength: -1}}}}]}
      multiple-of-zero: {tools: [{name: f, parameters: {type: object, properties: {a: {type: number, multipleOf: 0}}}}]}
    refusal: &invalid {for: status.invalid, status: 400}

  - id: doubtful
    covers: [wetware.tools.doubtful]
    stream: false
    send:
      user: hello
      tools: [{name: Get-date_2, parameters: {type: object}}]
    refuse:
      one-name-twice: {tools: [get_time, get_time]}
      space-in-name: {tools: [{name: get date, parameters: {type: object}}]}
      parameters-are-an-array: {tools: [{name: f, parameters: {type: array, items: {type: string}}}]}
    refusal: *invalid
