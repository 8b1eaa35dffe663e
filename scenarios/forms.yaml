# The less usual ways to write a request, right and wrong.
anchors:
  - &oslo {name: get_weather, arguments: {city: Oslo}}
  - &question {user: "What is the weather in Oslo?"}
  - &called {calls: [{id: call_1, <<: *oslo}]}
  - &answered {result: "18", call_id: call_1}
  - &result-block {type: tool_result, tool_use_id: call_1, content: "18"}
  - &additional {type: additional_tools, role: developer}
  - &in-world {required: [namespace], properties: {namespace: {const: world}}}
  - &usual [wetware.forms.usual]
  - &invalid {for: status.invalid, status: 400}
  - &url data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKklEQVR42u3NMQEAAAQAMATRP5QwSvBtBZbTHZ8qngkEAoFAIBAIBIIrC9KAAVhVsgYjAAAAAElFTkSuQmCC

scenarios:
  - id: calls-after-results
    covers: [wetware.history.forms]
    elsewhere: tools.round-trip
    via: [http]
    send: {<<: *question, tools: [get_weather], tool_choice: required}
    operator: &call [{calls: [*oslo]}]
    then:
      - {send: {results: [Try again.]}, operator: *call}
      - {send: {results: ["18"], tool_choice: none}}

  - id: results
    covers: [wetware.history.forms]
    elsewhere: history.forms
    stream: false
    via: [http]
    send:
      tools: [get_weather]
      history: [*question, *called, {result: ["18"], call_id: call_1}]
    accept:
      beside-text:
        apis: [messages]
        history: [*question, *called, {raw: {role: user, content: [*result-block, {type: text, text: Go on.}]}}]
      text-beside-the-call:
        elsewhere: history.forms
        covers: *usual
        history: [*question, {<<: *called, assistant: Let me look.}, *answered]
    refuse:
      without-an-id:
        covers: [wetware.history.one-result]
        apis: [chat]
        history: [*question, *called, {raw: {role: tool, content: "18"}}]
      another-apis-form:
        covers: [wetware.history.one-result]
        apis: [responses, messages]
        history: [*question, *called, {raw: {role: tool, content: "18"}}]
      tool-role:
        covers: [request.role]
        apis: [messages]
        history: [*question, {assistant: Let me look.}, {raw: {role: tool, content: "18"}}]
    refusal: *invalid

  - id: definitions
    covers: [wetware.schema.names]
    stream: false
    via: [http]
    send:
      user: hello
      tools: [{name: f, parameters: {type: object, properties: {größe in m²: {type: number}}}}]
    accept:
      no-parameters: {elsewhere: schemas.standard, covers: *usual, apis: [chat, responses], tools: [{name: f}]}
    refuse:
      strict-is-text:
        covers: [wetware.tools.malformed]
        apis: [chat, responses]
        tools: [{name: f, parameters: {type: object}, extra: {strict: perhaps}}]
      parallel-is-text: {covers: [wetware.choice.values], apis: [chat, responses], body: {parallel_tool_calls: perhaps}}
      not-a-number:
        covers: [wetware.numbers.schema]
        tools: [{name: f, parameters: {type: object, maxProperties: {$make: json, text: NaN}}}]
    refusal: *invalid

  - id: one-document
    covers: [wetware.forms.one-document]
    apis: [chat]
    stream: false
    via: [http]
    send: {raw: '{"model": "{model}", "messages": [{"role": "user", "content": "{marker}"}]}'}
    refuse:
      two: {raw: '{"model": "{model}", "messages": [{"role": "user", "content": "{marker}"}]}{}'}
    refusal: *invalid

  - id: token-limit
    covers: *usual
    apis: [messages]
    stream: false
    via: [http]
    send: {user: hello, max_tokens: 32000}
    refuse:
      negative: {covers: [wetware.forms.token-limit], max_tokens: -1}
    refusal: *invalid

  - id: image-detail
    covers: *usual
    elsewhere: images.input
    apis: [chat]
    stream: false
    via: [http]
    send:
      user: [Look., {raw: {type: image_url, image_url: {detail: low, url: *url}}}]
    accept:
      on-responses:
        apis: [responses]
        user: [Look., {raw: {type: input_image, detail: low, image_url: *url}}]

  - id: instructions-sample
    covers: [wetware.responses.instructions]
    apis: [responses]
    stream: false
    send:
      responses: {input: "What do you think? {marker} {notice}", instructions: Be concise and specific., store: false}
    expect:
      seen: {/messages/0/role: developer, /messages/0/text: Be concise and specific.}

  - id: system-blocks
    covers: [wetware.history.forms]
    elsewhere: history.forms
    apis: [messages]
    stream: false
    via: [http]
    send:
      user: hello
      messages: {system: [{type: text, text: Be polite.}, {type: text, text: Be brief.}]}
    expect:
      seen: {/messages: {$is: {contains: {properties: {text: {pattern: Be brief}}}}}}

  - id: namespaced-history
    covers: [wetware.additional.merged]
    apis: [responses]
    stream: false
    via: [http]
    send:
      history:
        - raw: {<<: *additional, tools: [{type: custom, name: note, format: {type: text}}]}
        - raw: {<<: *additional, tools: [{type: custom, name: sign, format: {type: text}}]}
        - *question
        - calls: [{id: call_1, namespace: world, <<: *oslo}]
        - *answered
      tools: [{name: world, description: Facts about the world., tools: [get_weather]}]
    expect:
      for: wetware.namespace.call
      seen:
        /messages:
          $is: {contains: {required: [calls], properties: {calls: {contains: *in-world}}}}

  - id: count
    covers: [wetware.count.forms]
    capability: usage
    apis: [count_tokens]
    stream: false
    via: [http]
    send:
      system: Be brief.
      tools: [get_weather]
      history: [*question, *called, *answered]
    accept:
      image: {history: [{user: [Look., {image: png}]}]}
    refuse:
      unknown-model: {covers: &alike [wetware.count.refusals], model: wetcheck-no-such-model}
      no-messages: {covers: *alike, omit: [messages]}
      result-without-call: {covers: *alike, history: [*question, *answered]}
      thinking: {covers: *alike, messages: {thinking: {type: enabled, budget_tokens: 1024}}}
