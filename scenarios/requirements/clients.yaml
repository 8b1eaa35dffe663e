# What `wetcheck client` checks of a client. No profile of a server requires this group.
group: client
requirements:
  - id: client.requests.valid
    level: must
    harm: breaks
    by: harness
    source: "OpenAI and Anthropic API references"
    text: A client's requests are valid.
    effect: A server that checks its requests refuses this client.
  - id: client.requests.faithful
    level: must
    harm: corrupts
    by: harness
    source: "The adapter protocol"
    text: A request has the text, model, tools and form that the caller gave.
    effect: The model answers another question than the application asked.
  - id: client.ends
    level: must
    harm: breaks
    by: harness
    source: "The adapter protocol"
    text: Each job ends with a reply or an error.
    effect: One bad reply hangs or ends the application.
  - id: client.reads.reply
    level: must
    harm: breaks
    by: harness
    source: "OpenAI and Anthropic API references"
    text: A client reads a legal reply.
    effect: The client fails on a correct server.
  - id: client.reads.framing
    level: must
    harm: breaks
    by: harness
    source: "HTML Standard: Parsing an event stream"
    text: A client reads every legal framing of an event stream.
    effect: The client fails behind a server or proxy that writes events in another legal way.
  - id: client.reads.splits
    level: must
    harm: breaks
    by: harness
    source: "RFC 9112: Message body"
    text: A client reads a reply wherever its bytes are split.
    effect: The client fails now and then, on a slow network.
  - id: client.reads.unknown
    level: must
    harm: breaks
    by: harness
    source: "OpenAI: Backwards compatibility; Anthropic: Versions"
    text: A client passes over fields and events that it does not know.
    effect: The client fails on the day that the provider adds something.
  - id: client.reads.calls
    level: must
    harm: breaks
    by: harness
    source: "OpenAI: Function calling; Anthropic: Tool use"
    text: A client reads calls that are parallel, interleaved, empty or beside text.
    effect: The client fails on some of the model's calls.
  - id: client.reads.exactly
    level: must
    harm: corrupts
    by: harness
    source: "OpenAI and Anthropic API references"
    text: The caller gets the text, the calls and the finish that were sent.
    effect: The application gets another reply than the model gave, and cannot tell.
  - id: client.reports.cut
    level: must
    harm: corrupts
    by: harness
    source: "OpenAI and Anthropic API references: Streaming"
    text: A client never passes off a reply that was cut as whole.
    effect: The application acts on a part of a reply, and cannot tell.
  - id: client.reports.error
    level: must
    harm: corrupts
    by: harness
    source: "OpenAI and Anthropic API references: Errors"
    text: A client never passes off an error as a reply.
    effect: The application takes a failure for an answer.
  - id: client.reports.truncated
    level: must
    harm: corrupts
    by: harness
    source: "OpenAI: finish_reason; Anthropic: stop_reason"
    text: A client tells its caller if a token limit or a filter ended the reply.
    effect: The application acts on a part of a reply, and cannot tell.
  - id: client.retries.after
    level: must
    harm: breaks
    by: harness
    source: "RFC 9110: Retry-After"
    text: A client that tries again waits as long as Retry-After asks.
    effect: The client uses up its tries while the server is still busy.
  - id: client.retries.not-refusals
    level: must
    harm: breaks
    by: harness
    source: "RFC 9110: 400 Bad Request"
    text: A client does not send a request again after a 400.
    effect: The application waits, and may pay, for requests that cannot succeed.
