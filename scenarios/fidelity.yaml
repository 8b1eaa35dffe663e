# What a careless server changes or refuses, although it treats "hello" well.
anchors:
  - &f [{name: f, parameters: {type: object}}]
  - &oslo {name: get_weather, arguments: {city: Oslo}}
  - &question {user: "What is the weather in Oslo?"}
  - &called {calls: [{id: call_1, <<: *oslo}]}
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: text
    covers: [wetware.exact]
    elsewhere: content.exact
    scripted: true
    via: [http]
    send: {user: &markup "100% of %s & $1 &amp; {{x}} <think>no</think> ```json\n{}\n``` \e[0m \\u0041 C:\\new"}
    operator: [{text: *markup}]
    accept:
      blank-runs:
        operator: [{text: {$make: text, size: 300, text: "\n ", of: "a                                                  "}}]
      looks-like-null: {operator: [{text: "null"}]}
      long: {operator: [{text: {$make: text, size: 6000, of: "and so on, "}}]}

  - id: arguments
    covers: [wetware.exact]
    elsewhere: content.exact
    scripted: true
    via: [http]
    send: {user: Call f., tools: *f}
    operator:
      - calls:
          - name: f
            arguments:
              beyond-float64: 9007199254740993
              precise: 0.1234567890123456
              empty: ["", 0, false, null, [], {}]
              blank: ""
              Clé: " ü 🙂 <b>&\n"
    accept:
      the-same-call-twice: {operator: [{calls: [{name: f, arguments: {a: 1}}, {name: f, arguments: {a: 1}}]}]}
      longest-name:
        tools:
          - {name: &name Get-Weather_2_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWX, parameters: {type: object}}
        operator: [{calls: [{name: *name, arguments: {}}]}]

  - id: charset
    covers: [wetware.exact]
    elsewhere: content.exact
    stream: false
    via: [http]
    send: {user: Grüße, headers: {content-type: application/json; charset=utf-8}}

  # Python's json module writes every request so.
  - id: escapes
    covers: [wetware.exact]
    elsewhere: content.exact
    apis: [chat]
    stream: false
    via: [http]
    send:
      raw: '{"model": "{model}", "messages": [{"role": "user", "content": "\u00fc\ud83d\ude42\/ {marker} {notice}"}]}'
    expect:
      seen: {/messages/0/text: "ü🙂/ {marker} {notice}"}

  - id: history
    covers: [wetware.history.forms]
    elsewhere: history.forms
    stream: false
    via: [http]
    send:
      history: [{user: One.}, {user: Two.}]
    accept:
      assistant-parts: {history: [{user: One.}, {assistant: [Two., Three.]}, {user: Four.}]}
      later-system-message:
        apis: [chat, responses]
        history: [{system: Be polite.}, {user: One.}, {assistant: Two.}, {system: Be brief.}, {user: Three.}]
      failed-result:
        apis: [messages]
        tools: [get_weather]
        history:
          - *question
          - *called
          - raw: {role: user, content: [{type: tool_result, tool_use_id: call_1, content: No., is_error: true}]}
      empty-result:
        elsewhere: history.forms
        covers: [wetware.forms.usual]
        tools: [get_weather]
        history: [*question, *called, {result: "", call_id: call_1}]

  - id: long-history
    covers: [wetware.history.forms]
    elsewhere: content.exact
    capability: long-prompts
    stream: false
    via: [http]
    send:
      history:
        [
          {user: Start.}, &a {assistant: Go on.}, &u {user: More.},
          *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u,
        ]
    expect:
      for: wetware.exact
      seen: {/messages: {$is: {minItems: 25, maxItems: 25}}}

  - id: results-keep-their-calls
    covers: [wetware.exact]
    elsewhere: content.exact
    stream: false
    via: [http]
    send:
      tools: [get_weather]
      history:
        - *question
        - calls: [{id: call_1, <<: *oslo}, {id: call_2, name: get_weather, arguments: {city: Rome}}]
        - {result: "18", call_id: call_1}
        - {result: "27", call_id: call_2}
    expect:
      seen:
        /messages: {$is: {contains: {properties: {text: {const: "27"}, call_id: {const: call_2}}}}}

  # Servers often take another path through their code for a stream, and check less on it.
  - id: streamed-request
    covers: [wetware.stream.same-rules]
    stream: true
    via: [http]
    send:
      tools: [get_weather]
      history: [*question, *called, {result: "18", call_id: call_1}]
    accept:
      image-alone: {elsewhere: images.input, history: [*question, {assistant: Show me.}, {user: [{image: png}]}]}
      operator-is-checked:
        tools: [get_weather, get_time]
        tool_choice: {name: get_weather}
        operator:
          - {calls: [{name: get_time, arguments: {}}], refused: true}
          - {calls: [*oslo, *oslo], refused: true}
          - {text: Let me look., calls: [*oslo], refused: true}
          - {calls: [{name: get_weather, arguments: '{"city": "Oslo", "a": 1e309}'}], refused: true}
          - {calls: [*oslo]}
    refuse:
      strict: {apis: [chat, responses], tools: [get_weather, {name: f, strict: true, parameters: {type: object}}]}
      hosted-tool: {apis: [responses], responses: {tools: [{type: web_search}]}}
      background: {apis: [responses], responses: {background: true}}
      thinking: {apis: [messages], max_tokens: 2048, messages: {thinking: {type: enabled, budget_tokens: 1024}}}
      pdf: {history: [{user: [Look., {image: {media_type: application/pdf, data: JVBERi0xLjQg}}]}]}
      too-large: {pad_to: request_bytes+1, expect: {for: wetware.limits.request.status, status: 413}}
      result-without-call: {history: [*question, {result: "18", call_id: call_1}]}
      pattern: {tools: [get_weather, {name: f, parameters: {type: object, properties: {a: {pattern: ^a}}}}]}
      too-many-tools: {tools: {$make: list, size: tools+1, of: {name: "f{n}", parameters: {type: object}}}}
      previous-response: {apis: [responses], responses: {previous_response_id: resp_1}}
    refusal: *invalid

  - id: nearly-the-key
    covers: [wetware.key.exact]
    apis: [chat, responses, messages]
    stream: false
    via: [http]
    send: {user: hello, key: none, headers: {authorization: "Bearer {key}"}}
    refuse:
      longer: {headers: {authorization: "Bearer {key}0"}}
      well-formed: {headers: {authorization: Bearer sk-live-000000000000000000000000}}
    refusal:
      - {status: [400, 401, 403]}
      - {for: auth.status, status: 401}

  - id: nearly-the-model
    covers: [wetware.models.exact]
    stream: false
    via: [http]
    send: {user: hello}
    refuse:
      longer: {model: "{model}-wetcheck"}
    refusal: {for: status.not-found, status: 404}
