# Requests that any compatible server refuses.
anchors:
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: malformed
    covers: [request.malformed]
    stream: false
    send: {user: hello}
    refuse:
      cut-off: {raw: '{"model": "{model}", "messages": [{"role": "user", "content": "{marker}'}
      not-json: {raw: "hello {marker}"}
      empty: {raw: ""}
      array: {raw: '["{marker}"]'}
      "null": {raw: "null"}
      deeply-nested: {raw: {$make: text, size: 20000, text: '{"model": "{model}", "messages": ', of: "["}}
    refusal: *invalid

  - id: missing
    covers: [request.required]
    stream: false
    send: {user: hello}
    refuse:
      model: {covers: [request.required.model], omit: [model]}
      messages: {apis: [chat, messages], omit: [messages]}
      input: {apis: [responses], omit: [input]}
      empty-messages: {apis: [chat, messages], body: {messages: []}}
      max-tokens: {covers: [request.required.max-tokens], apis: [messages], omit: [max_tokens]}
    refusal: *invalid

  - id: wrong-type
    covers: [request.types]
    stream: false
    via: [http, openai]  # the other libraries will not send all of these
    send: {user: hello}
    refuse:
      model: {body: {model: ["{model}"]}}
      messages: {apis: [chat, messages], body: {messages: "hello {marker}"}}
      input: {apis: [responses], body: {input: 7}}
      content: {history: [{raw: {role: user, content: 7}}]}
      stream: {body: {stream: perhaps}}
      tools: {body: {tools: get_weather}}
    refusal: *invalid

  - id: role
    covers: [request.role]
    send:
      history: [{user: Tell me a story.}, {raw: {role: assistant, content: Once upon a time.}}]
      user: Go on.
    refuse:
      unknown:
        history: [{user: Tell me a story.}, {raw: {role: narrator, content: Once upon a time.}}]
    refusal: *invalid

  - id: path
    covers: [request.path]
    apis: [chat]
    stream: false
    send: {user: hello}
    refuse:
      unknown: {path: /v1/wetcheck-no-such-path}
    refusal: {for: status.not-found, status: 404}
