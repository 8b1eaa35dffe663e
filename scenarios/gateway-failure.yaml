# However and whenever the upstream fails, the caller can tell, and can decide about a retry as it could have directly.
anchors:
  - &text "Red, one two six ten and now the sun has set for you and for him too."
  - &call {text: "", calls: [{name: get_weather, arguments: {city: *text}}]}
  - &limited {status: 429, code: rate_limit_exceeded, message: Rate limit reached for requests.}
  - &thinking
    chat: {reasoning_effort: low}
    responses: {reasoning: {effort: low, summary: auto}}
    messages: {thinking: {type: enabled, budget_tokens: 1024}}

scenarios:
  - id: status
    covers: [gateway.failure.told]
    capability: errors
    send: {user: Count., max_tokens: 4096}
    upstream: {error: {status: 400, code: invalid_value, message: The third colour is not valid.}}
    accept:
      context-length: {upstream: {error: context_length}}
      bad-key: {upstream: {error: bad_key}}
      forbidden: {upstream: {error: 403}}
      not-found: {upstream: {error: {status: 404, code: model_not_found, message: The model was retired.}}}
      request-timeout: {upstream: {error: 408}}
      conflict: {upstream: {error: 409}}
      too-large: {upstream: {error: 413}}
      unprocessable: {upstream: {error: 422}}
      quota: {upstream: {error: quota}}
      rate-limit: {upstream: {error: {<<: *limited, retry_after: 3}}}
      rate-limit-in-ms: {upstream: {error: {<<: *limited, headers: {retry-after-ms: "2500"}}}}
      rate-limit-until: {upstream: {error: {<<: *limited, headers: {retry-after: "{soon}"}}}}
      server-error: {upstream: {error: 500}}
      bad-gateway: {upstream: {error: 502}}
      unavailable: {upstream: {error: {status: 503, retry_after: 3}}}
      timeout: {upstream: {error: 504}}
      overloaded: {upstream: {error: overloaded}}
      overloaded-529: {upstream: {error: {status: 529, retry_after: 3}}}
      do-not-retry: {upstream: {error: {status: 500, headers: {x-should-retry: "false"}}}}
      do-retry: {upstream: {error: {status: 400, headers: {x-should-retry: "true"}}}}
      page: {upstream: {error: 503, faults: [error-html-page]}}
      page-for-rate-limit: {upstream: {error: {status: 429, retry_after: 3}, faults: [error-html-page]}}
      empty-body: {upstream: {error: 413, faults: [error-empty-body]}}
      compressed: {headers: {accept-encoding: gzip}, upstream: {error: *limited, faults: [legal-gzip]}}

  - id: connection
    covers: [gateway.failure.told]
    capability: errors
    send: {user: Count., max_tokens: 4096}
    upstream: {text: *text, drop_after: 0}
    accept:
      before-the-head: {upstream: {drop_after: null, faults: [no-response], fails: true}}
      after-the-start: {upstream: {drop_after: 1}}

  - id: body
    covers: [gateway.failure.told]
    capability: errors
    stream: false
    send: {user: Count., max_tokens: 4096}
    upstream: {text: *text, faults: [body-cut-short], fails: true}
    accept:
      page: {upstream: {faults: [body-html]}}
      error-as-success: {upstream: {error: overloaded, faults: [error-status-200]}}

  - id: cut-stream
    covers: [gateway.failure.told]
    capability: errors
    stream: true
    send: {user: Count., max_tokens: 4096}
    upstream: {text: *text, drop_after: 8, tokens_per_second: 500}
    accept:
      with-usage: {apis: [chat], chat: {stream_options: {include_usage: true}}}
      in-a-call: {tools: [get_weather], upstream: *call}
      after-a-call:
        tools: [get_weather]
        upstream: {text: "", calls: [{name: get_weather, arguments: {city: A}}, {name: get_weather, arguments: {city: *text}}], drop_after: 12}
      in-thinking: {<<: *thinking, upstream: {thinking: *text}}
      in-an-event: {upstream: {drop_after: null, faults: [stream-cut-mid-event], fails: true}}

  # The upstream's HTTP is in order here. Only the events show that the reply is not whole.
  - id: short-stream
    covers: [gateway.failure.told]
    capability: errors
    stream: true
    send: {user: Count., max_tokens: 4096}
    upstream: {text: *text, faults: [stream-cut-short], fails: true}
    accept:
      in-a-call: {tools: [get_weather], upstream: *call}
      empty: {upstream: {faults: [stream-empty]}}
      unreadable-event: {upstream: {faults: [stream-one-bad-event]}}

  - id: error-event
    covers: [gateway.failure.told]
    capability: errors
    stream: true
    send: {user: Count., max_tokens: 4096}
    upstream: {text: *text, error_after: 8, error: overloaded}
    accept:
      server-error: {upstream: {error: {status: 500, code: server_error}}}
      rate-limit: {upstream: {error: *limited}}
      first: {upstream: {error_after: 0}}
      before-content: {upstream: {error_after: 1}}
      in-a-call: {tools: [get_weather], upstream: *call}
      response-failed: {upstream: {error: {status: 500, code: server_error}, faults: [legal-response-failed]}}
      split: {upstream: {split: 97}}

  - id: finish
    covers: [gateway.reply.finish]
    capability: token-limits
    send: {user: Count., max_tokens: 16}
    upstream: {text: *text}
    accept:
      in-a-call:
        max_tokens: 1024
        tools: [get_weather]
        upstream: {text: "", calls: [{name: get_weather, arguments: {city: Oslo}}], finish: length}
      filtered: {capability: text, max_tokens: 1024, upstream: {finish: content_filter}}
      refusal: {capability: text, max_tokens: 1024, upstream: {text: "", refusal: I cannot help with that.}}
      stop-sequence: {apis: [messages], max_tokens: 1024, messages: {stop_sequences: [six]}}
