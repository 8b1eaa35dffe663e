# Replies that are unusual, and that the specifications allow. The caller must get exactly the reply.
anchors:
  - &text {text: "In Tromsø it is 3 °C ☀️, and in 東京 it rains 🌧."}
  - &weather
    name: get_weather
    description: Get the current weather in a city.
    parameters: {type: object, properties: {city: {type: string}}, required: [city]}
  - &time {name: get_time, description: Get the current time., parameters: {type: object, properties: {}}}
  - &oslo {name: get_weather, arguments: {city: Tromsø}}
  - &rome {name: get_weather, arguments: {city: 'Rome, "the eternal city"'}}

cases:
  - {id: crlf, covers: client.reads.framing, reply: *text, first: {faults: [legal-crlf]}}
  - {id: cr, covers: client.reads.framing, reply: *text, first: {faults: [legal-cr]}}
  - {id: no-space, covers: client.reads.framing, reply: *text, first: {faults: [legal-no-space]}}
  - {id: comments, covers: client.reads.framing, reply: *text, first: {faults: [legal-comments]}}
  - {id: inner-comments, covers: client.reads.framing, reply: *text, first: {faults: [legal-inner-comments]}}
  - {id: blank-lines, covers: client.reads.framing, reply: *text, first: {faults: [legal-blank-lines]}}
  - {id: data-lines, covers: client.reads.framing, reply: *text, first: {faults: [legal-data-lines]}}
  - {id: event-ids, covers: client.reads.framing, reply: *text, first: {faults: [legal-event-ids]}}
  - {id: data-first, covers: client.reads.framing, apis: [responses, messages], reply: *text, first: {faults: [legal-data-first]}}
  - {id: byte-order-mark, covers: client.reads.framing, reply: *text, first: {faults: [stream-bom]}}
  - {id: line-separators, covers: client.reads.framing, reply: {text: "One\Ltwo\Pthree\Nfour\n\ndata: five"}}
  - {id: gzip, covers: client.reads.reply, stream: both, reply: *text, first: {faults: [legal-gzip]}}
  - {id: escapes, covers: client.reads.reply, stream: both, reply: *text, first: {faults: [legal-escapes]}}
  - {id: large-event, covers: client.reads.framing, reply: *text, first: {faults: [legal-large-event]}}

  - {id: split-awkwardly, covers: client.reads.splits, stream: both, reply: *text, first: {split: awkward, delta_size: 16}}
  - id: split-crlf
    covers: client.reads.splits
    reply: *text
    first: {split: awkward, delta_size: 16, faults: [legal-crlf]}

  - {id: unknown-fields, covers: client.reads.unknown, stream: both, reply: *text, first: {faults: [legal-extra-fields]}}
  - {id: unknown-events, covers: client.reads.unknown, apis: [responses], reply: *text, first: {faults: [legal-unknown-event]}}
  - {id: pings, covers: client.reads.unknown, apis: [messages], reply: *text, first: {faults: [legal-pings]}}
  - {id: finish-with-text, covers: client.reads.reply, apis: [chat], reply: *text, first: {faults: [legal-finish-with-content]}}
  - {id: thinking, covers: client.reads.reply, stream: both, reply: *text, first: {reply: {thinking: Let me look outside.}}}

  - {id: call, covers: client.reads.calls, stream: both, tools: [*weather], reply: {calls: [*oslo]}}
  - {id: call-without-arguments, covers: client.reads.calls, stream: both, tools: [*time], reply: {calls: [{name: get_time, arguments: {}}]}}
  - {id: text-and-call, covers: client.reads.calls, stream: both, tools: [*weather], reply: {text: I will look., calls: [*oslo]}}
  - {id: parallel-calls, covers: client.reads.calls, stream: both, tools: [*weather], reply: {calls: [*oslo, *rome]}}
  - id: whole-calls
    covers: client.reads.calls
    apis: [chat]
    tools: [*weather]
    reply: {calls: [*oslo, *rome]}
    first: {faults: [legal-whole-calls]}
  - id: interleaved-calls
    covers: client.reads.calls
    apis: [chat]
    tools: [*weather]
    reply: {calls: [*oslo, *rome]}
    first: {faults: [legal-interleaved-calls]}
  - id: interleaved-items
    covers: client.reads.calls
    apis: [responses]
    tools: [*weather]
    reply: {calls: [*oslo, *rome]}
    first: {faults: [legal-interleaved-items]}
