# What real clients add to a request. Wetware's documentation is silent on most of it.
scenarios:
  - id: harmless
    covers: [wetware.extras.accepted]
    capability: options
    stream: false
    send: {user: hello, body: {temperature: 0.5}}
    accept:
      metadata: {body: {metadata: {user_id: user-1}}}
      user: {apis: [chat, responses], body: {user: user-1, safety_identifier: user-1}}
      nulls: {apis: [chat, responses], body: {temperature: null, top_p: null, metadata: null}}
      store-false: {apis: [chat], body: {store: false}}
      max-completion-tokens: {apis: [chat], omit: [max_tokens], body: {max_completion_tokens: 100}}
      penalties: {apis: [chat], body: {presence_penalty: 0, frequency_penalty: 0, n: 1}}
      cache-key: {apis: [chat], body: {prompt_cache_key: session-1}}
      beta: {apis: [messages], path: "/v1/messages?beta=true", headers: {anthropic-beta: prompt-caching-2024-07-31}}
      thinking-disabled: {apis: [messages], body: {thinking: {type: disabled}}}
      system-among-messages:
        apis: [messages]
        history: [{user: hello}, {raw: {role: system, content: Be brief.}}]
      cache-control:
        apis: [messages]
        tools: [{name: get_date, parameters: {type: object}, extra: {cache_control: {type: ephemeral}}}]
        body: {system: [{type: text, text: Be brief., cache_control: {type: ephemeral}}]}

  - id: include-usage
    covers: [wetware.extras.accepted]
    capability: usage
    apis: [chat]
    stream: true
    send: {user: hello, chat: {stream_options: {include_usage: true}}}

  - id: history-from-sdk-objects
    covers: [wetware.extras.sdk-history]
    elsewhere: history.forms
    via: [openai, anthropic]
    send: {user: "What is the weather in Oslo?", tools: [get_weather], replay: sdk}
    operator: [{calls: [{name: get_weather, arguments: {city: Oslo}}]}]
    then:
      - send: {results: ["18"]}
        operator: [{text: It is 18 degrees.}]
      - send: {user: Thank you.}
