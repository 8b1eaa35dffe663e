# A gateway passes a stream on as it comes, and lets go of the upstream when its caller does.
anchors:
  # Each event has four characters, so here each ends in a letter. A gateway may wait to see what follows a space.
  - &text "Red, one two six ten and now the end."
  - &long {$make: text, size: 2000, of: "and, "}
  - &oslo {name: get_weather, arguments: '{"city":"Oslo,Norway"}'}

scenarios:
  - id: stream
    covers: [gateway.time.prompt]
    stream: true
    send: {user: Count., max_tokens: 4096}
    upstream: {text: *text, stepped: true}
    accept:
      python-sdk:
        headers: {accept: application/json, accept-encoding: "gzip, deflate", user-agent: OpenAI/Python 2.54.0, x-stainless-lang: python}
      browser:
        headers: {accept: "*/*", accept-encoding: "gzip, deflate, br, zstd", user-agent: Mozilla/5.0, origin: "http://localhost"}
      event-source: {headers: {accept: text/event-stream, cache-control: no-cache}}
      with-usage: {apis: [chat], chat: {stream_options: {include_usage: true}}}
      head: {covers: [gateway.time.head], upstream: {stepped: head}}
      crlf: {upstream: {faults: [legal-crlf]}}
      compressed: {headers: {accept-encoding: gzip}, upstream: {faults: [legal-gzip]}}
      beyond-ascii: {upstream: {text: "北京今天晴，气温二十度🙂"}}
      long: {upstream: {text: {$make: text, size: 6000, of: " and"}, delta_size: 600}}
      tools-offered: {tools: [get_weather]}
      arguments: {tools: [get_weather], upstream: {text: "", calls: [*oslo]}}
      text-and-calls: {tools: [get_weather], upstream: {text: "Red, one", calls: [*oslo, *oslo], delta_size: 8}}
      json:
        user: Count in JSON.
        apis: [chat, responses]
        chat: {response_format: {type: json_object}}
        responses: {text: {format: {type: json_object}}}
        upstream: {text: '{"count":[1,2,3,4]}'}
      thinking:
        capability: thinking
        chat: {reasoning_effort: low}
        responses: {reasoning: {effort: low, summary: auto}}
        messages: {thinking: {type: enabled, budget_tokens: 1024}}
        upstream: {thinking: "Hmm, let mee see", text: "Red, one two"}

  # The upstream still writes the reply that nobody waits for. The next caller must get nothing of it.
  - id: hang-up-before-reply
    covers: [gateway.time.hang-up]
    send: {user: Count., max_tokens: 1024}
    upstream: {text: *text, hang_up_after: 0}
    then: &next
      - {send: {history: [{user: Name a colour.}]}, upstream: {text: Blue.}}

  - id: hang-up
    covers: [gateway.time.hang-up]
    stream: true
    send: {user: Count., max_tokens: 1024}
    upstream: {text: *long, hang_up_after: 7, stepped: true}
    then: *next
    accept:
      upstream-silent: {upstream: {stepped: false}}
      before-content: {upstream: {hang_up_after: 1, stepped: false}}
      with-usage: {apis: [chat], chat: {stream_options: {include_usage: true}}}
      in-a-call:
        tools: [get_weather]
        upstream: {text: "", calls: [{name: get_weather, arguments: {city: *long}}]}
