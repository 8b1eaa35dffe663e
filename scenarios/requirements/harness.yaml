# What the harness checks in every case, beyond what the judge can see in one exchange.
group: wire
requirements:
  - id: errors.no-5xx
    level: must
    harm: breaks
    by: harness
    source: "OpenAI and Anthropic API references: Errors"
    text: No request, however wrong, makes the server fail with an undocumented 5xx.
    effect: A client takes its own mistake for an outage, and tries again in vain.
  - id: http.answered
    level: must
    harm: breaks
    by: harness
    source: "RFC 9110: Messages"
    text: Each request gets an HTTP response before the connection closes.
    effect: The client sees a broken connection, and cannot tell whether its request was carried out.
  - id: http.ends
    level: must
    harm: breaks
    by: harness
    source: "RFC 9112: Message Body Length"
    text: Once the operator has submitted a reply, its response comes to an end.
    effect: The client waits until its own timeout.
  - id: operator.failed-result
    level: should
    harm: corrupts
    by: harness
    source: "Anthropic API reference: Messages, tool_result"
    text: The operator sees that a tool result is marked with `is_error`.
    effect: The answer may take a tool's error for its result.
  - id: operator.sees-request
    level: must
    harm: corrupts
    by: harness
    source: "Wetware: Chat completions"
    text: An accepted request reaches the operator once, with its history in order, its tools and its tool choice.
    effect: The reply answers something other than what the caller asked.
  - id: operator.not-notified
    level: must
    harm: lax
    by: harness
    source: "Wetware: Schema and size limits"
    text: A request that is refused never reaches the operator.
    effect: A person is disturbed for a request that nobody waits for.
  - id: operator.reply-delivered
    level: must
    harm: corrupts
    by: harness
    source: "Wetware: Chat completions"
    text: The caller receives the text or the calls that the operator submitted.
    effect: The caller acts on text or calls that nobody gave.
  - id: operator.outer-whitespace
    level: should
    harm: corrupts
    by: harness
    source: "Wetware: Chat completions"
    text: Text keeps the whitespace at its ends, in both directions.
    effect: Indented code and patches lose their first or last whitespace.
  - id: operator.line-ends
    level: should
    harm: corrupts
    by: harness
    source: "Wetware: Chat completions"
    text: Ordinary text keeps its line ends, in both directions. A custom call's input must.
    effect: Text with CRLF arrives with other line ends.
  - id: sdk.reads-reply
    level: must
    harm: breaks
    by: harness
    source: "Wetware: Quick start"
    text: The client library reads the reply without crashing, and raises on an error.
    effect: An application that uses this library crashes, or takes an error for a reply.
  - id: sdk.agrees
    level: must
    harm: corrupts
    by: harness
    source: "Wetware: Quick start"
    text: The client library hands its caller the text and the calls that are on the wire.
    effect: An application that uses this library gets other text or calls than were sent.
