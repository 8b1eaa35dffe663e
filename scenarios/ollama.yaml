# Only names that start with `wetcheck-` are ever created or deleted.
anchors:
  - &scratch "wetcheck-{marker}"
  - &copy {method: POST, path: /api/copy, body: {source: "{model}", destination: *scratch}}
  - &delete {method: DELETE, path: /api/delete, body: {model: *scratch}}
  - &tags {method: GET, path: /api/tags}
  - &scratch-entry {properties: {name: {pattern: "^wetcheck-{marker}(:latest)?$"}}, required: [name]}
  - &count {$is: {type: integer, minimum: 1}}

scenarios:
  - id: version
    covers: [endpoint.ollama]
    capability: models
    apis: [ollama]
    stream: false
    send: {method: GET, path: /api/version}
    expect:
      fields: {/version: {$is: {type: string, minLength: 1}}}

  - id: chat
    covers: [ollama.chat]
    apis: [ollama]
    send: {path: /api/chat, user: Name a colour., max_tokens: 16}
    operator: [{text: Red.}]
    expect:
      fields: {/done: true, /prompt_eval_count: *count, /eval_count: *count}
    accept:
      num-predict:
        covers: [ollama.num_predict]
        capability: token-limits
        user: Write a long story about the sea.
        max_tokens: 4
        operator: [{text: The keeper of the lighthouse had seen every kind of weather but never a sea as still.}]
        expect: {text: {$is: {maxLength: 60}}, finish: length}
      format:
        covers: [ollama.chat.format]
        capability: structured-output
        max_tokens: 48
        body:
          format: {type: object, properties: {colour: {enum: [red, green, blue]}}, required: [colour]}
        operator: [{text: '{"colour": "red"}'}]
        expect: {text: {$is: {pattern: '^\s*\{\s*"colour"'}}}
      # Not every model thinks. One that does not has to say so.
      think:
        covers: [ollama.chat.think]
        capability: thinking
        body: {think: true}
        expect:
          - status: [200, 400]
          - {provided: {status: 200}, thinking: {$is: {minLength: 1}}}
    refuse:
      unknown-model: {covers: [ollama.unknown-model], model: *scratch, expect: {status: 404}}
      not-json: {covers: [ollama.malformed], raw: '{"model": ', expect: {status: 400}}

  - id: streams-by-default
    covers: [ollama.chat.streams]
    apis: [ollama]
    stream: true
    via: [http]
    send: {path: /api/chat, user: Name a colour., max_tokens: 16, omit: [stream]}
    expect:
      headers: {content-type: {$is: {pattern: ^application/x-ndjson}}}

  - id: tools
    covers: [ollama.chat.tools]
    apis: [ollama]
    send:
      path: /api/chat
      history:
        - user: Weather in Paris?
        - calls: [{id: call_paris, name: get_weather, arguments: {city: Paris}}]
        - {result: "18", call_id: call_paris}
        - assistant: It is 18 degrees.
        - user: Weather in Rome?
        - calls: [{id: call_rome, name: get_weather, arguments: {city: Rome}}]
        - {result: "21", call_id: call_rome}
        - assistant: It is 21 degrees.
      user: Weather in Oslo?
      tools: [get_weather]
    operator: [{calls: [{name: get_weather, arguments: {city: Oslo}}]}]

  - id: tags
    covers: [ollama.tags]
    capability: models
    apis: [ollama]
    stream: false
    send: {method: GET, path: /api/tags}
    expect:
      fields: {/models: {$is: {contains: {properties: {name: {enum: ["{model}", "{model}:latest"]}}}}}}

  - id: show
    covers: [ollama.show]
    capability: models
    apis: [ollama]
    stream: false
    send: {path: /api/show, body: {model: "{model}"}}
    expect:
      fields: {/details: {$is: {type: object}}, /capabilities: {$is: {contains: {const: completion}}}}
    refuse:
      unknown-model: {covers: [ollama.unknown-model], body: {model: *scratch}, expect: {status: 404}}

  - id: copy-and-delete
    covers: [ollama.copy, ollama.delete]
    capability: models
    apis: [ollama]
    stream: false
    send: *copy
    then:
      - send: *tags
        expect:
          fields: {/models: {$is: {contains: *scratch-entry}}}
      - send: *delete
        expect: {for: ollama.delete, status: 200}
      - send: *tags
        expect:
          for: ollama.delete
          fields: {/models: {$is: {not: {contains: *scratch-entry}}}}
      - send: *delete
        expect: {for: ollama.unknown-model, status: 404}
        always: true

  # A chat with no messages only loads or unloads. Another request for the same weights may take their place at once.
  - id: residence
    covers: [ollama.num_ctx, ollama.keep_alive]
    capability: models
    apis: [ollama]
    stream: false
    via: [http]
    send: *copy
    then:
      - send: {path: /api/chat, body: {model: *scratch, messages: [], options: {num_ctx: 512}, keep_alive: 1m}}
        operator: unseen
        expect: {for: ollama.keep_alive, fields: {/done_reason: load}}
      - send: {method: GET, path: /api/ps}
        expect:
          provided: {fields: {/models: {$is: {contains: *scratch-entry}}}}
          fields:
            /models: {$is: {items: {if: *scratch-entry, then: {properties: {context_length: {const: 512}}}}}}
      - send: {method: POST, path: /api/chat, body: {model: *scratch, messages: [], keep_alive: 0}}
        operator: unseen
        expect: {for: ollama.keep_alive, fields: {/done_reason: unload}}
      - {send: *delete, expect: {status: [200, 404]}, always: true}

  - id: pull
    covers: [ollama.pull]
    capability: models
    apis: [ollama]
    pulls: true
    send: {path: /api/pull, body: {model: "{model}"}}
    expect:
      fields: {/status: success}
