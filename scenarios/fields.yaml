# A server may accept a field and then ignore it. Each request here makes the field's effect plain to see, whether a
# script or a model answers, so that the result says which it was: honoured, ignored or refused.
anchors:
  - &story Write a long story about the sea.
  - &long-reply
    - text: >-
        The keeper of the lighthouse had seen every kind of weather, but never a sea as still as this one. He climbed
        the stairs, trimmed the lamp, and waited for the boats that were due before the evening tide. None of them
        came, and by midnight he had begun to wonder whether the town behind him was still there at all.
  - &scripted The sea was calm.
  # Two worked examples make even a very small model call the tool.
  - &worked-examples
    - user: Weather in Paris?
    - calls: [{id: call_paris, name: get_weather, arguments: {city: Paris}}]
    - {result: "18", call_id: call_paris}
    - assistant: It is 18 degrees.
    - user: Weather in Rome?
    - calls: [{id: call_rome, name: get_weather, arguments: {city: Rome}}]
    - {result: "21", call_id: call_rome}
    - assistant: It is 21 degrees.
  # OpenAI refuses JSON mode unless the input has that word.
  - &json-allowed Name a colour. JSON is allowed.
  - &colour
    type: object
    properties: {colour: {type: string, enum: [red, green, blue]}}
    required: [colour]
    additionalProperties: false

scenarios:
  - id: n
    covers: [field.n, params.n]
    capability: options
    apis: [chat]
    send: {user: Name a colour., max_tokens: 16, body: {n: 2}}
    expect:
      fields: {/choices: {$is: {type: array, minItems: 2, maxItems: 2}}}

  # No English story does without the letter e.
  - id: stop
    covers: [field.stop, params.stop]
    capability: options
    apis: [chat, messages]
    send: {user: *story, max_tokens: 32, chat: {stop: [e]}, messages: {stop_sequences: [e]}}
    operator: [{text: *scripted}]
    expect:
      - text: &no-e {$is: {not: {pattern: e}}}
      - for: finish.stop-sequence
        apis: [messages]
        provided: {text: *no-e, finish: [stop, stop_sequence]}
        fields: {/stop_reason: stop_sequence, /stop_sequence: e}
    accept:
      as-a-string: {apis: [chat], chat: {stop: e}}

  # Sixteen tokens, the least that Responses takes, are well under 200 characters.
  - id: max-tokens
    covers: [field.max_tokens, params.max-tokens, params.cut-off]
    capability: token-limits
    apis: [chat, messages]
    send: {user: *story, max_tokens: null, body: {max_tokens: 16}}
    operator: *long-reply
    expect: &cut-off
      text: {$is: {maxLength: 200}}
      finish: length

  - id: max-completion-tokens
    covers: [field.max_completion_tokens, params.max-completion-tokens]
    capability: token-limits
    apis: [chat]
    send: {user: Describe the sea in five sentences., max_tokens: null, body: {max_completion_tokens: 16}}
    operator: *long-reply
    expect: *cut-off

  - id: max-output-tokens
    covers: [field.max_output_tokens, params.max-output-tokens]
    capability: token-limits
    apis: [responses]
    send: {user: *story, max_tokens: 16}
    operator: *long-reply
    expect:
      - *cut-off
      - fields: {/status: incomplete, /incomplete_details/reason: max_output_tokens}

  - id: logprobs
    covers: [field.logprobs, params.logprobs]
    capability: options
    apis: [chat]
    send: {user: Name a colour., max_tokens: 8, body: {logprobs: true}}
    expect:
      fields: {/choices/0/logprobs/content/0/logprob: {$is: {type: number, maximum: 0}}}
    accept:
      top:
        covers: [field.top_logprobs]
        body: {logprobs: true, top_logprobs: 2}
        expect:
          fields: {/choices/0/logprobs/content/0/top_logprobs: {$is: {type: array, minItems: 1, maxItems: 2}}}

  # Whatever token 5000 is in the model's vocabulary, the reply must be that one over and over.
  - id: logit-bias
    covers: [field.logit_bias]
    capability: options
    apis: [chat]
    stream: false
    send: {user: *story, max_tokens: 8, body: {logit_bias: {"5000": 100}}}
    operator: [{text: *scripted}]
    expect:
      text: {$is: {pattern: '^\s*(\S+?)(\s*\1){3}'}}

  - id: seed
    covers: [field.seed]
    capability: options
    apis: [chat]
    stream: false
    send: {user: *story, max_tokens: 24, body: {seed: 7}}
    operator: [{text: *scripted}]
    then:
      - operator: [{text: *scripted}]
        expect:
          # A script would say the same twice with any seed.
          provided: {text: {$is: {not: {const: *scripted}}}}
          same: [text]

  # The first round shows what the model does when left alone.
  - id: tool-choice-none
    covers: [field.tool_choice, tools.choice.none]
    capability: forced-choice
    send: &weather
      history: *worked-examples
      user: Weather in Oslo?
      tools: [get_weather, get_time]
      max_tokens: 48
    operator: &weather-call [{calls: [{name: get_weather, arguments: {city: Oslo}}]}]
    expect: &accepted {for: tools.round-trip, status: 200}
    then:
      - send: {tool_choice: none}
        operator: [{text: I cannot look that up.}]
        expect: {calls: []}

  - id: tool-choice-named
    covers: [field.tool_choice, tools.choice.named]
    capability: forced-choice
    stream: false
    send: *weather
    operator: *weather-call
    expect: *accepted
    then:
      - send: {tool_choice: {name: get_time}}
        operator: [{calls: [{name: get_time, arguments: {}}]}]
        expect:
          calls: {$is: {items: {properties: {name: {const: get_time}}}}}

  - id: response-format
    covers: [field.json_object, output.json]
    capability: structured-output
    apis: [chat]
    send: {user: *json-allowed, max_tokens: 48, body: {response_format: {type: json_object}}}
    operator: &json-reply [{text: '{"colour": "red"}'}]
    # The judge reads a finished text. This tells even from one that was cut off.
    expect: &begins-as-json
      text: {$is: {pattern: '^\s*(\{|$)'}}
    accept:
      schema:
        covers: [field.json_schema, output.json-schema]
        user: Name a colour.
        body: {response_format: {type: json_schema, json_schema: {name: colour, strict: true, schema: *colour}}}

  - id: text-format
    covers: [field.text.format, output.json-schema]
    capability: structured-output
    apis: [responses]
    send:
      user: Name a colour.
      max_tokens: 48
      body: {text: {format: {type: json_schema, name: colour, strict: true, schema: *colour}}}
    operator: *json-reply
    expect: *begins-as-json
    accept:
      json-object:
        covers: [field.text.format, output.json]
        user: *json-allowed
        body: {text: {format: {type: json_object}}}
