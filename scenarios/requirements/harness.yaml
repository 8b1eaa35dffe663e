# What the harness checks in every case, beyond what the judge can see in one exchange.
group: wire
requirements:
  - id: errors.no-5xx
    level: must
    harm: breaks
    by: harness
    source: "OpenAI and Anthropic API references: Errors"
    text: No request, however wrong, makes the server fail with an undocumented 5xx.
  - id: http.answered
    level: must
    harm: breaks
    by: harness
    source: "RFC 9110: Messages"
    text: Each request gets an HTTP response before the connection closes.
  - id: operator.sees-request
    level: must
    harm: corrupts
    by: harness
    source: "Wetware: Chat completions"
    text: An accepted request reaches the operator once, with its history in order, its tools and its tool choice.
  - id: operator.not-notified
    level: must
    harm: lax
    by: harness
    source: "Wetware: Schema and size limits"
    text: A request that is refused never reaches the operator.
  - id: operator.reply-delivered
    level: must
    harm: corrupts
    by: harness
    source: "Wetware: Chat completions"
    text: The caller receives the text or the calls that the operator submitted.
  - id: operator.outer-whitespace
    level: should
    harm: corrupts
    by: harness
    source: "Wetware: Chat completions"
    text: Text keeps the whitespace at its ends, in both directions.
  - id: sdk.reads-reply
    level: must
    harm: breaks
    by: harness
    source: "Wetware: Quick start"
    text: The client library reads the reply without crashing, and raises on an error.
  - id: sdk.agrees
    level: must
    harm: corrupts
    by: harness
    source: "Wetware: Quick start"
    text: The client library hands its caller the text and the calls that are on the wire.
