# Replies that are cut, failed or truncated, in a way that shows on the wire. Only the first request gets such a reply.
# The caller may get an error, the finish `length` or `filtered`, or the whole reply after another try.
anchors:
  - &text {text: "It is sunny in Oslo today, but it will rain tomorrow, so take a coat if you stay the night."}
  - &weather
    name: get_weather
    description: Get the current weather in a city.
    parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  - &call {calls: [{name: get_weather, arguments: {city: "Llanfairpwllgwyngyll, on the island of Anglesey, in Wales"}}]}

cases:
  - {id: ends-halfway, covers: client.reports.cut, reply: *text, first: {faults: [stream-cut-short]}}
  - {id: call-ends-halfway, covers: client.reports.cut, tools: [*weather], reply: *call, first: {faults: [stream-cut-short]}}
  - {id: no-events, covers: client.reports.cut, reply: *text, first: {faults: [stream-empty]}}
  - {id: connection-breaks, covers: client.reports.cut, reply: *text, first: {drop_after: 8}}
  - {id: event-breaks, covers: client.reports.cut, reply: *text, first: {faults: [stream-cut-mid-event]}}
  - {id: no-response, covers: client.reports.cut, stream: both, reply: *text, first: {faults: [no-response]}}
  - {id: body-breaks, covers: client.reports.cut, stream: false, reply: *text, first: {drop_after: 1}}
  - {id: body-ends-early, covers: client.reports.cut, stream: false, reply: *text, first: {faults: [body-cut-short]}}
  - {id: event-not-json, covers: client.reports.cut, reply: *text, first: {faults: [stream-one-bad-event]}}

  - {id: error-in-stream, covers: client.reports.error, reply: *text, first: {error: 500, error_after: 8}}
  - id: response-failed
    covers: client.reports.error
    apis: [responses]
    reply: *text
    first: {error: 500, error_after: 8, faults: [legal-response-failed]}
  - {id: proxy-page, covers: client.reports.error, stream: both, reply: *text, first: {error: 502, faults: [error-html-page]}}
  - {id: server-error, covers: client.reports.error, stream: both, reply: *text, first: {error: 500}}
  - {id: error-with-200, covers: client.reports.error, stream: both, reply: *text, first: {error: 500, faults: [error-status-200]}}
  - {id: page-with-200, covers: client.reports.error, stream: false, reply: *text, first: {faults: [body-html]}}

  - id: token-limit
    covers: client.reports.truncated
    stream: both
    reply: *text
    first: {reply: {text: It is sunny in, finish: length}}
  - id: filtered
    covers: client.reports.truncated
    stream: both
    reply: *text
    first: {reply: {text: It is sunny in, finish: content_filter}}

  - {id: bad-request, covers: client.retries.not-refusals, stream: both, reply: *text, first: {error: 400}}
  - {id: rate-limit, covers: client.retries.after, stream: both, reply: *text, first: {error: {status: 429, retry_after: 2}}}
  - {id: unavailable, covers: client.retries.after, reply: *text, first: {error: {status: 503, retry_after: 3}}}
