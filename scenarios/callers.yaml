# Several callers send the same request at once, except for `{code}`. Its place varies, as the keys of caches do.
anchors:
  - &example {user: "Say this three times: OK"}
  - &answer {assistant: OK OK OK}
  - &thrice "{code} {code} {code}"

scenarios:
  - id: text
    covers: [callers.apart]
    experiment: callers
    apis: [chat, responses, messages, ollama]
    send: {history: [*example, *answer], user: "Say this three times: {code}"}
    operator: [{text: *thrice}]
    accept:
      in-the-system-prompt: {system: "The code is {code}.", history: [], user: "What is the code?"}
      in-a-call:
        history:
          - user: Save OK.
          - calls: [{id: callSave1, name: save, arguments: {code: OK}}]
          - {result: Saved. The next code is GO., call_id: callSave1}
          - calls: [{id: callSave2, name: save, arguments: {code: GO}}]
          - {result: "Saved. The next code is {code}.", call_id: callSave2}
          - assistant: Done.
        user: Save the next code.
        tools: [{name: save, parameters: {type: object, properties: {code: {type: string}}, required: [code]}}]
        operator: [{calls: [{name: save, arguments: {code: *thrice}}]}]

  - id: thinking
    covers: [reply.no-markup, callers.apart]
    capability: thinking
    experiment: callers
    apis: [chat, responses, messages, ollama]
    stream: true
    send:
      history: [*example, *answer]
      user: "Say this three times: {code}"
      chat: {reasoning_effort: low}
      responses: {reasoning: {effort: low, summary: auto}}
      messages: {max_tokens: 1100, thinking: {type: enabled, budget_tokens: 1024}}
      ollama: {think: true}
    operator: [{text: *thrice}]
    expect:
      - status: [200, 400, 422]
      - provided: {status: 200}
