# What the judge checks on every exchange, whatever the API.
group: wire
requirements:
  - id: http.complete
    level: must
    harm: breaks
    source: "RFC 9110: HTTP Semantics"
    text: A response arrives whole, within bounded time and size.
    by: judge
    effect: The client waits, or loses the end of the reply.
  - id: http.status
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A request that succeeds gets status 200, and one that fails gets a 4xx or 5xx.
    by: judge
    effect: The client takes an error for a success, or the reverse.
  - id: http.content-type
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A reply is labelled as JSON, or as a stream when one was asked for, and is what its label says.
    by: judge
    effect: The client cannot parse the reply.
  - id: http.charset
    level: should
    harm: cosmetic
    source: "Behaviour of the official SDKs"
    text: A stream with raw non-ASCII text names its charset, and no reply names one other than UTF-8.
    by: judge
  - id: http.json
    level: must
    harm: breaks
    source: "RFC 8259: JSON"
    text: A body is one JSON document in UTF-8.
    by: judge
    effect: The client cannot parse the reply.
  - id: json.names
    level: should
    harm: cosmetic
    source: "RFC 8259: JSON"
    text: No object in a body, an event or a call's arguments has the same name twice.
    by: judge
  - id: http.no-key
    level: should
    harm: exposes
    source: "RFC 6750: Bearer Token Usage"
    text: No error and no header repeats the whole API key, since callers log them.
    by: judge
    effect: The key ends up in the logs of callers.
  - id: http.not-shared
    level: should
    harm: exposes
    source: "RFC 9111: HTTP Caching"
    text: A reply is not offered to shared caches.
    by: judge
    effect: A shared cache may give one caller's reply to another.

  - id: sse.encoding
    level: must
    harm: breaks
    source: "WHATWG HTML: Server-sent events"
    text: An event stream is UTF-8.
    by: judge
    effect: The client fails in the middle of the stream.
  - id: sse.bom
    level: should
    harm: breaks
    source: "Behaviour of the official SDKs"
    text: An event stream has no byte order mark, which makes the SDKs drop its first line.
    by: judge
    effect: The client drops this event without a word.
  - id: sse.field
    level: must
    harm: corrupts
    source: "WHATWG HTML: Server-sent events"
    text: A payload is sent on data lines, since parsers discard other lines.
    by: judge
    effect: The client drops this event without a word.
  - id: sse.terminated
    level: must
    harm: breaks
    source: "WHATWG HTML: Server-sent events"
    text: The last event is closed by a blank line.
    by: judge
    effect: The client drops this event without a word.
  - id: sse.data
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: The data of an event is one JSON object.
    by: judge
    effect: The client fails in the middle of the stream.
  - id: stream.no-done
    level: should
    harm: cosmetic
    source: "OpenAI and Anthropic API references"
    text: Only a Chat Completions stream ends with [DONE].
    by: judge

  - id: errors.openai.envelope
    level: must
    harm: breaks
    source: "OpenAI OpenAPI document: ErrorResponse"
    text: An error is a JSON object whose error member has a message and a type.
    by: judge
    effect: The client cannot show why the request failed, or crashes on the error.
  - id: errors.openai.fields
    level: must
    harm: cosmetic
    source: "OpenAI OpenAPI document: ErrorResponse"
    text: An error has param and code, each a string or null.
    by: judge
  - id: errors.openai.type
    level: should
    harm: breaks
    source: "OpenAI guide: Error codes"
    text: A 5xx does not have the type invalid_request_error, which tells a client not to try again.
    by: judge
  - id: errors.anthropic.envelope
    level: must
    harm: breaks
    harm_at: {cosmetic: [/type]}
    source: "Anthropic API reference: Errors"
    text: A Messages error has type error, and an error member with a type and a message.
    by: judge
    effect: The client cannot show why the request failed, or crashes on the error.
  - id: errors.anthropic.type
    level: should
    harm: cosmetic
    source: "Anthropic API reference: Errors"
    text: A Messages error has a documented type that fits its status.
    by: judge
  - id: errors.ollama.envelope
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: An error of Ollama's native API is a JSON object whose error member is a string.
    by: judge
    effect: The client cannot show why the request failed, or crashes on the error.
  - id: errors.message
    level: should
    harm: cosmetic
    source: "OpenAI and Anthropic API references"
    text: An error's message and type are not empty.
    by: judge
  - id: errors.no-trace
    level: should
    harm: exposes
    source: "CWE-209: Error Message Containing Sensitive Information"
    text: An error holds no stack trace.
    by: judge
    effect: Any caller learns the server's paths and libraries.
  - id: errors.before-stream
    level: should
    harm: lax
    source: "OpenAI and Anthropic API references"
    text: An invalid request is refused with a 4xx, not with an error inside a stream.
    by: judge

  - id: ids.unique
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: No two replies, items or calls share an id.
    by: judge
    effect: A store that keys messages or calls by their id overwrites one with another.
  - id: reply.not-empty
    level: should
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A reply that ends normally holds text, a call or a refusal.
    by: judge
    effect: The caller gets nothing, and no error.
  - id: reply.text-intact
    level: should
    harm: corrupts
    source: "RFC 8259: JSON"
    text: A reply has no replacement character or lone surrogate that the request lacked.
    by: judge
    effect: The user sees damaged characters.
  - id: reply.known-types
    level: should
    harm: corrupts
    source: "Behaviour of the official SDKs"
    text: An item, block or delta that has the members of a documented type has that type, since clients skip what they do not know.
    by: judge
  - id: reply.replayable
    level: should
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A reply has no empty part or list of calls, and no call id that the API's vendor refuses in a history.
    by: judge
    effect: The next request, which replays this reply, is refused.
  - id: reply.time
    level: should
    harm: cosmetic
    source: "OpenAI API reference"
    text: A reply is dated at about the time of its request, and is not completed before it is created.
    by: judge
  - id: finish.calls
    level: must
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: The finish reason says that tools were called when, and only when, they were.
    by: judge
    effect: An agent skips the calls that were made, or waits for calls that were not.
  - id: usage.total
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: The total of a usage is its input plus its output.
    by: judge
    effect: Costs and the room left in the context are worked out from a wrong count.
  - id: usage.plausible
    level: should
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A usage counts some input, some output if there is any, and no part that exceeds its whole.
    by: judge
    effect: Costs and the room left in the context are worked out from a wrong count.

  - id: tools.offered
    level: must
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: A call names a tool that the request offers, with its kind and namespace.
    by: judge
    effect: The agent is told to run a tool that it does not have.
  - id: tools.call-id
    level: must
    harm: breaks
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: Each call has an id that is not empty and that no other call in the reply has.
    by: judge
    effect: The agent cannot match each result with its call.
  - id: tools.call-id.fresh
    level: should
    harm: breaks
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: A call does not reuse the id of a call in the history.
    by: judge
    effect: The agent cannot match each result with its call.
  - id: tools.choice.none
    level: must
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: With the tool choice none, no tool is called.
    by: judge
    effect: A tool is run although the caller forbade it.
  - id: tools.choice.required
    level: must
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: With the tool choice required, at least one tool is called.
    by: judge
    effect: The caller relies on a call that does not come, or gets another one.
  - id: tools.choice.named
    level: must
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: With a named tool choice, that tool is called and no other.
    by: judge
    effect: The caller relies on a call that does not come, or gets another one.
  - id: tools.choice.allowed
    level: must
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: With a list of allowed tools, no other tool is called.
    by: judge
    effect: The caller relies on a call that does not come, or gets another one.
  - id: tools.parallel.off
    level: must
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: With parallel calls turned off, at most one tool is called.
    by: judge
    effect: An agent that runs one tool at a time gets several calls.
  - id: tools.arguments.strict
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: The arguments of a strict function are a JSON object that fits its schema.
    by: judge
    effect: A tool is run with arguments that it does not take, or the agent crashes on them.
  - id: tools.arguments.valid
    level: should
    harm: corrupts
    source: "OpenAI guide: Function calling; Anthropic guide: Tool use"
    text: The arguments of a function that is not strict are a JSON object that fits its schema.
    by: judge
    effect: A tool is run with arguments that it does not take, or the agent crashes on them.

  - id: output.json
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: When JSON output is asked for, a finished text is JSON.
    by: judge
    effect: The caller parses prose as JSON.
  - id: output.json-schema
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: When a strict JSON Schema is given for the output, a finished text fits it.
    by: judge
    effect: The caller trusts a reply to fit its schema, and it does not.
  - id: output.json-schema.loose
    level: should
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: When a JSON Schema that is not strict is given for the output, a finished text fits it.
    by: judge
    effect: The caller trusts a reply to fit its schema, and it does not.
  - id: params.n
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: A completion has as many choices as n asks for.
    by: judge
