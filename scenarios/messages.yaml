# Wetware's bounded adapter for Anthropic's Messages.
anchors:
  - &invalid {for: status.invalid, status: 400}
  - &counted
    fields: {/input_tokens: {$is: {type: integer, minimum: 1}}}
  - &long {$make: text, size: 8000, of: "one cat and two dogs, "}
  # Any ratio from 1 to 16 bytes a token will do.
  - &estimate {$is: {type: integer, minimum: 500, maximum: 9000}}
  - &many {$is: {minimum: 100}}

scenarios:
  - id: credentials
    covers: [wetware.messages.credential]
    apis: [messages, count_tokens]
    stream: false
    send: {user: hello, key: none, headers: {x-api-key: "{key}"}}
    accept:
      bearer: {headers: {authorization: "Bearer {key}"}}
    refuse:
      both:
        covers: [wetware.messages.one-credential]
        headers: {x-api-key: "{key}", authorization: "Bearer {key}"}
      both-and-a-wrong-bearer:
        covers: [wetware.messages.one-credential]
        headers: {x-api-key: "{key}", authorization: Bearer wrong-0000000000000000}
      both-and-a-wrong-key:
        covers: [wetware.messages.one-credential]
        headers: {x-api-key: wrong-0000000000000000, authorization: "Bearer {key}"}
    refusal: {status: [400, 401, 403, 422]}

  - id: version
    covers: [wetware.messages.version]
    apis: [messages, count_tokens]
    stream: false
    send: {user: hello, headers: {anthropic-version: 2023-06-01}}
    refuse:
      missing: {headers: {anthropic-version: null}}
      unknown: {covers: [wetware.messages.version.unknown], headers: {anthropic-version: 1999-01-01}}
    refusal: *invalid

  # Every other case sends the documented version, whichever the installed SDK would send.
  - id: sdk-as-installed
    covers: [wetware.messages.sdk-defaults]
    apis: [messages]
    via: [anthropic]
    send: {user: hello, sdk_defaults: true}

  - id: thinking
    covers: [wetware.messages.thinking]
    apis: [messages]
    stream: false
    send:
      history: [{user: Think.}, {assistant: [Done.]}]
      user: hello
      max_tokens: 2048
    refuse:
      enabled: {messages: {thinking: {type: enabled, budget_tokens: 1024}}}
      adaptive: {messages: {thinking: {type: adaptive}}}
      block:
        history: [{user: Think.}, {assistant: [{raw: {type: thinking, thinking: Hmm., signature: c2ln}}, Done.]}]
      redacted-block:
        history: [{user: Think.}, {assistant: [{raw: {type: redacted_thinking, data: b3BhcXVl}}, Done.]}]
    refusal: *invalid

  - id: hosted-tools
    covers: [wetware.messages.hosted-tools]
    apis: [messages]
    stream: false
    send: {user: hello, tools: [get_time]}
    refuse:
      web-search: {messages: {tools: [{type: web_search_20250305, name: web_search}]}}
      code-execution: {messages: {tools: [{type: code_execution_20250825, name: code_execution}]}}
      mcp: {messages: {mcp_servers: [{type: url, name: docs, url: "https://wetcheck.invalid/mcp"}]}}
      deferred:
        covers: [wetware.messages.deferred]
        tools: [get_time, {name: f, parameters: {type: object}, extra: {defer_loading: true}}]
    refusal: *invalid

  - id: guidance
    covers: [wetware.messages.guidance]
    capability: token-limits
    apis: [messages]
    stream: false
    send: {user: hello, max_tokens: 77, messages: {output_config: {effort: low}}}
    expect:
      seen: {/max_tokens: 77, /effort: low}

  - id: usage
    covers: [wetware.messages.byte-derived]
    capability: usage
    apis: [messages]
    scripted: true
    send: {user: *long, max_tokens: 9000}
    operator: [{text: *long}]
    expect:
      - fields: {/usage/input_tokens: *many, /usage/output_tokens: *many}
      - for: wetware.messages.estimate
        fields: {/usage/input_tokens: *estimate, /usage/output_tokens: *estimate}

  - id: count
    covers: [wetware.messages.byte-derived]
    capability: usage
    apis: [count_tokens]
    stream: false
    send: {user: *long}
    expect:
      - fields: {/input_tokens: *many}
      - &estimated {for: wetware.messages.estimate, fields: {/input_tokens: *estimate}}
    accept:
      tools:
        user: hello
        tools: [{name: f, description: *long, parameters: {type: object}}]
        expect: *estimated

  - id: count-pages-nobody
    covers: [wetware.count.no-operator]
    capability: availability
    apis: [count_tokens]
    stream: false
    send: {user: hello}
    operator: unseen
    expect: *counted

  - id: count-while-offline
    covers: [wetware.count.no-operator]
    capability: availability
    apis: [count_tokens]
    stream: false
    given: offline
    send: {user: hello}
    expect: *counted

  - id: count-at-capacity
    covers: [wetware.count.no-operator]
    capability: availability
    apis: [count_tokens]
    stream: false
    given: full
    send: {user: hello}
    expect: *counted

  - id: count-needs-a-key
    covers: [wetware.count.key]
    apis: [count_tokens]
    stream: false
    send: {user: hello}
    refuse:
      none: {key: none}
      wrong: {key: wrong}
    refusal:
      - {status: [400, 401, 403]}
      - {for: auth.status, status: 401}

  - id: count-over-the-rate
    covers: [wetware.count.rate]
    capability: availability
    apis: [count_tokens]
    stream: false
    given: rate-of-one
    send: {user: hello}
    then:
      - expect: {status: 429}
