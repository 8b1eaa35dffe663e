# The reply is the same however the upstream cuts and frames its bytes.
anchors:
  - &text "北京 é🙂 \"a\"\n\\ 晴れ🌤"
  - &calls [{name: get_weather, arguments: '{"city": "北京 \"é\" 🙂\n\u4e0a"}'}, {name: get_weather, arguments: {city: 東京}}]
  - &with-calls {text: "", calls: *calls}
  - &thinking
    capability: thinking
    chat: {reasoning_effort: low}
    responses: {reasoning: {effort: low, summary: auto}}
    messages: {thinking: {type: enabled, budget_tokens: 1024}}

scenarios:
  - id: bytes
    covers: [gateway.splits]
    send: {user: Weather?, max_tokens: 4096}
    upstream: {text: *text, split: awkward, delta_size: 6}
    accept:
      arguments: {tools: [get_weather], upstream: {<<: *with-calls, delta_size: 16}}
      thinking: {<<: *thinking, upstream: {thinking: 考え中🤔é, text: 晴れ}}
      across-events: {upstream: {split: 97}}
      compressed: {headers: {accept-encoding: gzip}, upstream: {split: 31, faults: [legal-gzip]}}

  - id: line-ends
    covers: [gateway.splits]
    stream: true
    send: {user: Weather?, max_tokens: 4096}
    upstream: {text: *text, split: awkward, delta_size: 12, faults: [legal-crlf]}
    accept:
      data-lines: {upstream: {faults: [legal-data-lines, legal-crlf]}}

  - id: framing
    covers: [gateway.framing]
    stream: true
    send: {user: Weather?, max_tokens: 4096}
    upstream: {text: *text}
    accept:
      crlf: {upstream: {faults: [legal-crlf]}}
      cr: {upstream: {faults: [legal-cr]}}
      no-space: {upstream: {faults: [legal-no-space]}}
      comments: {upstream: {faults: [legal-comments]}}
      inner-comments: {upstream: {faults: [legal-inner-comments]}}
      blank-lines: {upstream: {faults: [legal-blank-lines]}}
      data-lines: {upstream: {faults: [legal-data-lines]}}
      data-first: {upstream: {faults: [legal-data-first]}}
      event-ids: {upstream: {faults: [legal-event-ids]}}
      byte-order-mark: {upstream: {faults: [stream-bom]}}
      no-charset: {upstream: {faults: [stream-no-charset]}}
      pings: {upstream: {faults: [legal-pings]}}
      filter-results: {upstream: {faults: [chat-blank-first-chunk]}}
      finish-with-content: {upstream: {faults: [legal-finish-with-content]}}
      finish-with-arguments: {tools: [get_weather], upstream: {<<: *with-calls, faults: [legal-finish-with-content]}}
      whole-calls: {tools: [get_weather], upstream: {<<: *with-calls, delta_size: 1000, faults: [legal-whole-calls]}}
      interleaved-calls: {tools: [get_weather], upstream: {<<: *with-calls, faults: [legal-interleaved-calls]}}
      single-characters: {upstream: {text: "a  b\n\n\tc 0 .", delta_size: 1}}
      many-events: {upstream: {text: {$make: text, size: 4000, of: "and, "}}}
      megabyte-event: {upstream: {faults: [legal-large-event]}}

  - id: content
    covers: [gateway.framing]
    send: {user: Weather?, max_tokens: 4096}
    upstream: {text: "one\u2028two\u2029six\u0085ten\vand\fnow\x1cthe\r\nend\ufeff.", delta_size: 1000}
    accept:
      looks-like-framing:
        upstream: {text: "data: [DONE]\n\nevent: error\ndata: {\"error\": {\"type\": \"message_stop\"}, \"usage\": 1}\n\n: ok"}
      escapes: {upstream: {text: *text, faults: [legal-escapes]}}
      extra-fields: {upstream: {text: *text, faults: [legal-extra-fields]}}
      compressed: {headers: {accept-encoding: gzip}, upstream: {text: *text, faults: [legal-gzip]}}
      large-text:
        max_tokens: 64000
        upstream: {text: {$make: text, size: 150000, of: "北京 and "}, delta_size: 150000}
      large-arguments:
        max_tokens: 64000
        tools: [get_weather]
        upstream:
          text: ""
          calls: [{name: get_weather, arguments: {city: {$make: text, size: 150000, of: "北京 and "}}}]
          delta_size: 150000
