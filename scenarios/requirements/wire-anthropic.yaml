# What the judge checks on Anthropic's wire formats.
group: wire
requirements:
  - id: messages.shape
    level: must
    harm: breaks
    harm_at: {corrupts: [/stop_reason]}
    source: "Anthropic API reference: Messages"
    text: A Message or event has the documented fields and types.
    by: judge
    effect: A client that reads this field, or parses the reply into types, may fail.
  - id: messages.shape.strict
    level: should
    harm: cosmetic
    source: "Anthropic API reference: Messages"
    text: A Message or event also has the fields that only strict parsers need.
    by: judge
    effect: Only a client that validates every field of the reply notices.
  - id: messages.stop-reason
    level: must
    harm: breaks
    source: "Anthropic API reference: Messages"
    text: A finished Message has a stop_reason.
    by: judge
  - id: messages.stop-sequence
    level: must
    harm: corrupts
    source: "Anthropic API reference: Messages"
    text: The stop_sequence is one of the request's when the stop_reason says so, and otherwise null.
    by: judge
    effect: The caller cannot tell whether the model finished or met a stop sequence.
  - id: messages.citation
    level: should
    harm: corrupts
    source: "Anthropic API reference: Messages"
    text: The cited text stands in the cited document at the cited place.
    by: judge
  - id: messages.stream.event-name
    level: must
    harm: breaks
    source: "Anthropic API reference: Streaming Messages"
    text: Each event is named after the type in its data.
    by: judge
    effect: A client that goes by the names of events skips them.
  - id: messages.stream.order
    level: must
    harm: breaks
    source: "Anthropic API reference: Streaming Messages"
    text: A stream is message_start, blocks that each start and stop, message_delta and message_stop.
    by: judge
    effect: A stream helper adds to a part that it does not have, and crashes or loses text.
  - id: messages.stream.overlap
    level: should
    harm: breaks
    source: "Anthropic API reference: Streaming Messages"
    text: A block stops before the next one starts.
    by: judge
  - id: messages.stream.start
    level: must
    harm: cosmetic
    source: "Anthropic API reference: Streaming Messages"
    text: The Message in message_start has no content and no stop_reason yet.
    by: judge
  - id: messages.stream.block-start
    level: should
    harm: corrupts
    source: "Anthropic API reference: Streaming Messages"
    text: A block starts empty, since clients read its value from the deltas.
    by: judge
  - id: messages.stream.index
    level: must
    harm: breaks
    source: "Anthropic API reference: Streaming Messages"
    text: Blocks are numbered from 0 without gaps, and each event has the index of its own.
    by: judge
    effect: A stream helper adds to a part that it does not have, and crashes or loses text.
  - id: messages.stream.delta-type
    level: must
    harm: breaks
    source: "Anthropic API reference: Streaming Messages"
    text: A delta is of a type that its block takes.
    by: judge
  - id: messages.stream.input-json
    level: must
    harm: breaks
    source: "Anthropic API reference: Streaming Messages"
    text: The fragments of a tool's input add up to a JSON object, unless a token limit cut them off.
    by: judge
    effect: A tool is run with arguments that it does not take, or the agent crashes on them.
  - id: messages.stream.usage
    level: should
    harm: corrupts
    source: "Anthropic API reference: Streaming Messages"
    text: The output tokens of a stream are cumulative.
    by: judge
    effect: Costs and the room left in the context are worked out from a wrong count.
  - id: messages.stream.end
    level: must
    harm: breaks
    source: "Anthropic API reference: Streaming Messages"
    text: A stream ends with one message_stop, or with an error.
    by: judge
    effect: A client cannot tell a finished stream from a broken one, and may wait or fail.

  - id: count-tokens.shape
    level: must
    harm: breaks
    source: "Anthropic API reference: Count tokens"
    text: A token count has input_tokens, a whole number.
    by: judge
    effect: A client that reads this field, or parses the reply into types, may fail.
