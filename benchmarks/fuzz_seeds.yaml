# Sound inputs that fuzz.py starts from, where the manual and the catalog have none.
schemas:
  - &schema
    type: object
    properties:
      n: {type: [number, "null"], exclusiveMinimum: 0.5, maximum: 9, multipleOf: 0.1, default: 1}
      list: {type: array, minItems: 2, maxItems: 3, items: {enum: [a, 1], type: string, minLength: 1}}
    required: [n, list]
    additionalProperties: false
  - $schema: https://json-schema.org/draft/2020-12/schema
    $defs: {node: {anyOf: [{$ref: "#/$defs/node"}, {type: string, format: date, pattern: '^(a|b)+\d{2}[^x]$'}]}}
    properties:
      a: {$ref: "#/$defs/node"}
      b: {allOf: [{required: [c]}, {minProperties: 2}], oneOf: [{const: 1}, {not: {}}]}
      c: {type: array, prefixItems: [{type: integer}], minItems: 3, uniqueItems: true, maxLength: 2}
    required: [a, b, c]
  - {$schema: "http://json-schema.org/draft-07/schema#", definitions: {a: {$id: "#a"}}, required: [a]}
patterns:
  - '^(?:[A-Z]{2,3}|\d+?)-(?P<rest>[^\W_]*)\.\u00e9$'
  - '(?i)^(?=.*\d)(?!x)[[:alpha:]\p{L}]{4,}(a|b)\1\x41$'
texts:
  - "reply: Order 12  # a comment\ntext: 'a #1'\nlist: [1e3, no, null, &a {b: 2023-06-01}, *a]\nblock: |\n  x # y\n"
  - "\uFEFFuser: caf\u00e9 # why\r\nreply: \"\\U0001F600\"\r\n"
baselines:
  - "version: 1\nfailures:\n  text/hello[chat]: &known [chat.shape, ids.unique]\n  other:\n    - 'a'\n  again: *known\n"
requests:
  chat:
    model: m
    messages:
      - {role: user, content: [{type: text, text: hello}, {type: image_url, image_url: {url: "https://example.com/"}}]}
      - {role: assistant, tool_calls: [{id: c, type: function, function: {name: f, arguments: '{"n": 1e3}'}}]}
      - {role: tool, tool_call_id: c, content: "1"}
    tools: [{type: function, function: {name: f, parameters: *schema, strict: true}}]
    tool_choice: {type: allowed_tools, allowed_tools: {mode: required, tools: [{type: function, function: {name: f}}]}}
    response_format: {type: json_schema, json_schema: {name: x, schema: {required: [a]}}}
    n: 2
    logprobs: true
    stop: [x]
    max_completion_tokens: 99
  responses:
    model: m
    instructions: Be brief.
    input:
      - {role: user, content: [{type: input_text, text: hello}]}
      - {type: custom_tool_call, call_id: c, name: g, namespace: n, input: x}
      - {type: custom_tool_call_output, call_id: c, output: y}
      - {type: additional_tools, role: developer, tools: [{type: function, name: more}]}
    tools:
      - {type: function, name: f, parameters: *schema}
      - {type: namespace, name: n, tools: [{type: custom, name: g, format: {type: grammar, syntax: lark, definition: x}}]}
    tool_choice: {type: function, name: f}
    reasoning: {effort: low, summary: auto}
    text: {format: {type: text}}
  messages:
    model: m
    max_tokens: 2000
    system: [{type: text, text: Be brief., cache_control: {type: ephemeral, ttl: 1h}}]
    messages:
      - {role: user, content: [{type: document, source: {type: text, data: A. B.}, citations: {enabled: true}}]}
      - {role: assistant, content: [{type: tool_use, id: c, name: f, input: {n: 1}}]}
      - {role: user, content: [{type: tool_result, tool_use_id: c, content: [{type: text, text: "1"}]}]}
    tools: [{name: f, input_schema: *schema}]
    tool_choice: {type: any}
    thinking: {type: adaptive}
  ollama:
    model: m
    messages:
      - {role: assistant, tool_calls: [{function: {name: f, arguments: {n: 1}}}]}
      - {role: tool, tool_name: f, content: "1"}
    format: *schema
    think: true
    keep_alive: 1h30m
    options: {num_predict: 99, stop: [x]}
