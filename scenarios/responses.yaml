# Wetware's stateless subset of Responses.
anchors:
  - &invalid {for: status.invalid, status: 400}
  - &schema {type: object, properties: {a: {type: string}}, required: [a], additionalProperties: false}

scenarios:
  - id: instructions
    covers: [wetware.responses.instructions]
    apis: [responses]
    stream: false
    send:
      history: [{system: Be polite.}]
      user: What do you think about this architecture?
      responses: {instructions: Be concise and specific.}
    expect:
      seen:
        /messages/0/role: developer
        /messages/0/text: Be concise and specific.
        /messages/1/text: Be polite.

  - id: store
    covers: [wetware.responses.store]
    capability: options
    apis: [responses]
    send: {user: hello, responses: {store: false}}
    accept:
      left-out: {responses: {}, omit: [store]}
    refuse:
      turned-on: {responses: {store: true}}
    refusal: *invalid

  # With the id of a real response, since any server refuses an id that it does not know.
  - id: previous-response
    covers: [wetware.responses.previous]
    apis: [responses]
    stream: false
    send: {user: hello}
    then:
      - send: {responses: {previous_response_id: "{reply_id}"}}
        operator: unseen
        expect: {status: 4xx}

  - id: retrieval
    covers: [wetware.responses.retrieval]
    apis: [responses]
    stream: false
    send: {user: hello}
    then:
      - send: {method: GET, path: "/v1/responses/{reply_id}"}
        operator: unseen
        expect: {status: 4xx}

  - id: unsupported
    covers: [wetware.responses.hosted-tools]
    apis: [responses]
    stream: false
    send: {user: hello}
    accept:
      foreground: {covers: [wetware.extras.accepted], responses: {background: false, previous_response_id: null}}
    refuse:
      web-search: {responses: {tools: [{type: web_search}]}}
      web-search-preview: {responses: {tools: [{type: web_search_preview}]}}
      file-search: {responses: {tools: [{type: file_search, vector_store_ids: [vs_1]}]}}
      code-interpreter: {responses: {tools: [{type: code_interpreter, container: {type: auto}}]}}
      mcp: {responses: {tools: [{type: mcp, server_label: docs, server_url: "https://wetcheck.invalid/mcp"}]}}
      beside-a-function:
        responses: {tools: [{type: function, name: f, parameters: {type: object}}, {type: web_search}]}
      background: {covers: [wetware.responses.background], responses: {background: true}}
      previous-response: {covers: [wetware.responses.previous], responses: {previous_response_id: resp_1}}
      reasoning-item:
        covers: [wetware.responses.reasoning-history]
        history:
          - {user: Think.}
          - {raw: {type: reasoning, id: rs_1, summary: [], encrypted_content: b3BhcXVl}}
          - {assistant: Done.}
      conversation: {covers: [wetware.responses.stateless], responses: {conversation: conv_1}}
      stored-prompt: {covers: [wetware.responses.stateless], responses: {prompt: {id: pmpt_1}}}
      item-reference: {covers: [wetware.responses.stateless], history: [{raw: {type: item_reference, id: msg_1}}]}
    refusal: *invalid

  - id: hints
    covers: [wetware.responses.hints]
    capability: options
    apis: [responses]
    send:
      user: hello
      responses: {prompt_cache_key: hint-for-the-cache, client_metadata: {session: hint-about-the-client}}
    expect: {for: wetware.reply.no-hints, absent: [hint-for-the-cache, hint-about-the-client]}
    accept:
      retention: {covers: [wetware.extras.accepted], responses: {prompt_cache_retention: 24h}}
    refuse:
      huge-cache-key:
        covers: [wetware.responses.hints.bounded]
        responses: {prompt_cache_key: &huge {$make: text, size: 131072}}
      huge-metadata:
        covers: [wetware.responses.hints.bounded]
        responses: {client_metadata: {session: *huge}}

  - id: effort
    covers: [wetware.responses.effort]
    capability: options
    apis: [responses]
    stream: false
    send: {user: hello, responses: {reasoning: {effort: high}}}
    expect:
      seen: {/effort: high}
    accept:
      medium: {responses: {reasoning: {effort: medium}}, expect: {seen: {/effort: medium}}}

  - id: encrypted-reasoning
    covers: [wetware.responses.include]
    capability: options
    apis: [responses]
    send: {user: hello, responses: {include: [reasoning.encrypted_content], reasoning: {effort: low}}}

  - id: json-object
    covers: [wetware.output.json-object]
    capability: structured-output
    apis: [responses]
    send: {user: Answer in JSON., responses: {text: {format: {type: json_object}}}}
    operator:
      - {text: Here is your JSON., refused: true}
      - {text: '{"answer": ', refused: true}
      - {text: "[42]", refused: true}
      - {text: '{"answer": 42}'}
    accept:
      on-chat:
        covers: [wetware.output.json-object.chat]
        apis: [chat]
        chat: {response_format: {type: json_object}}

  - id: json-schema
    covers: [wetware.output.json-schema]
    stream: false
    send: {user: Answer in JSON., responses: {text: {format: {type: text}}}}
    refuse:
      refused:
        chat: {response_format: {type: json_schema, json_schema: {name: answer, strict: true, schema: *schema}}}
        responses: {text: {format: {type: json_schema, name: answer, strict: true, schema: *schema}}}
        messages: {output_config: {format: {type: json_schema, schema: *schema}}}
    refusal: *invalid

  # The fields that Codex sends, with prompts of our own.
  - id: coding-agent
    covers: [wetware.responses.coding-agent]
    apis: [responses]
    stream: true
    send:
      history:
        - {developer: You work in a sandbox.}
        - {user: Fix the typo.}
        - {raw: {type: function_call, id: fc_1, status: completed, call_id: call_1, name: get_time, arguments: "{}"}}
        - {raw: {type: function_call_output, call_id: call_1, output: [{type: input_text, text: noon}]}}
      tools:
        - get_time
        - {name: edit, custom: true, format: {type: grammar, syntax: lark, definition: 'start: /.+/'}}
        - {name: world, description: Facts about the world., tools: [get_weather]}
      tool_choice: auto
      parallel_tool_calls: false
      responses:
        instructions: You edit code.
        store: false
        include: [reasoning.encrypted_content]
        reasoning: {effort: medium, summary: auto}
        text: {verbosity: low}
        prompt_cache_key: 0199c2f4-7a10-7000-8000-000000000001
        client_metadata: {installation: 0199c2f4-7a10-7000-8000-000000000002}
    operator: [{calls: [{name: edit, input: "-teh\n+the\n"}]}]
