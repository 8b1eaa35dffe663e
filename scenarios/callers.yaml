# Several callers send the same request at once, except for `{code}`. Its place varies, as the keys of caches do.
anchors:
  # A small model repeats a code only after it has seen how.
  - &examples [{user: "Repeat: AEIOUYE"}, {assistant: AEIOUYE}, {user: "Repeat: OYUAIEO"}, {assistant: OYUAIEO}]
  - &thrice "{code} {code} {code}"

scenarios:
  - id: text
    covers: [callers.apart]
    experiment: callers
    apis: [chat, responses, messages, ollama]
    send: {history: *examples, user: "Repeat: {code}"}
    operator: [{text: *thrice}]
    expect: {for: history.turns, status: 200}
    accept:
      in-the-system-prompt: {system: "Your name is {code}.", history: [], user: "What is your name?"}
      in-a-call:
        history:
          - user: "Save: AEIOUYE"
          - calls: [{id: callSave1, name: save, arguments: {code: AEIOUYE}}]
          - {result: Saved., call_id: callSave1}
          - assistant: Done.
          - user: "Save: OYUAIEO"
          - calls: [{id: callSave2, name: save, arguments: {code: OYUAIEO}}]
          - {result: Saved., call_id: callSave2}
          - assistant: Done.
        user: "Save: {code}"
        tools: [{name: save, parameters: {type: object, properties: {code: {type: string}}, required: [code]}}]
        operator: [{calls: [{name: save, arguments: {code: *thrice}}]}]
        expect: {for: tools.round-trip, status: 200}

  - id: thinking
    covers: [reply.no-markup, callers.apart]
    capability: thinking
    experiment: callers
    apis: [chat, responses, messages, ollama]
    stream: true
    send:
      history: *examples
      user: "Repeat: {code}"
      chat: {reasoning_effort: low}
      responses: {reasoning: {effort: low, summary: auto}}
      messages: {max_tokens: 1100, thinking: {type: enabled, budget_tokens: 1024}}
      ollama: {think: true}
    operator: [{text: *thrice}]
    expect:
      - {for: errors.no-5xx, status: [200, 400, 422]}
      - provided: {status: 200}
