# No count here could be had by counting the words, and no two are alike or add up to a third.
anchors:
  - &cached {input: 1000, output: 47, cached: 750}
  - &written {input: 1000, output: 47, cached: 600, cache_written: 310}
  - &call {text: "", calls: [{name: get_weather, arguments: {city: Oslo}}]}
  - &variants
    cached: {upstream: {usage: *cached}}
    cache-written: {upstream: {usage: *written}}
    nearly-all-cached: {upstream: {usage: {input: 200003, output: 47, cached: 200000}}}
    reasoning: {upstream: {usage: {input: 1000, output: 470, reasoning: 320}}}
    call: {tools: [get_weather], upstream: {<<: *call, usage: *cached}}
    cut-off: {upstream: {finish: length, usage: *cached}}
    details: {upstream: {usage: *written, faults: [legal-usage-details]}}

scenarios:
  - id: body
    covers: [gateway.usage]
    capability: usage
    stream: false
    send: {user: Count., max_tokens: 1024}
    upstream: {text: One two six., usage: {input: 1000, output: 47}}
    accept: *variants

  - id: stream
    covers: [gateway.usage]
    capability: usage
    stream: true
    send: {user: Count., max_tokens: 1024, chat: {stream_options: {include_usage: true}}}
    upstream: {text: One two six., usage: {input: 1000, output: 47}}
    accept:
      <<: *variants
      # Counts in a stream are totals so far, so a later one replaces an earlier one.
      repeated: {upstream: {usage: *written, faults: [legal-usage-repeated]}}
      with-the-finish: {upstream: {usage: *written, faults: [legal-usage-with-finish]}}
      late: {upstream: {usage: *cached, tokens_per_second: 100}}
