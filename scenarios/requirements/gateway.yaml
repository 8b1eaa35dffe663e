# What a gateway owes its caller, given what its upstream did. docs/gateways.md says how it is judged.
group: gateway
requirements:
  - id: gateway.time.prompt
    one_cause: true
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references: Streaming"
    text: What the upstream has streamed reaches the caller before the upstream goes on, whatever the request's headers.
    effect: The user sees nothing until much more is written, and a client's idle timeout may end the request.
  - id: gateway.time.head
    one_cause: true
    level: should
    harm: breaks
    source: "OpenAI and Anthropic API references: Streaming"
    text: Once the upstream has opened its stream, the caller gets the status and headers without waiting for content.
    effect: While a model thinks unseen, the caller has no response at all, and may time out and send the request again.
  - id: gateway.time.hang-up
    level: must
    harm: breaks
    source: "RFC 9112: Tear-down"
    text: A caller that hangs up ends the upstream's request.
    effect: The model goes on writing a reply that nobody reads, and it is paid for.
  - id: gateway.splits
    level: must
    harm: corrupts
    source: "RFC 9112: Chunked Transfer Coding"
    text: The reply is the same wherever the upstream's bytes are cut.
    effect: Now and then, words are lost or garbled, depending on the network.
  - id: gateway.framing
    level: must
    harm: corrupts
    source: "HTML standard: Server-sent events"
    text: The reply is the same in every legal framing, whatever its events hold and however large they are.
    effect: With some upstreams or some texts, a part of the reply is lost.
  - id: gateway.failure.told
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references: Errors"
    text: However and whenever the upstream fails, the caller can tell.
    effect: A program takes half an answer for the whole, or waits forever.
  - id: gateway.failure.retry
    level: must
    harm: breaks
    by: harness
    source: "The official OpenAI and Anthropic SDKs: Retries"
    text: Clients retry a failure if they would have retried it directly, and a rate limit stays a 429.
    effect: Clients give up on a passing failure, or keep sending a request that cannot succeed.
  - id: gateway.failure.wait
    one_cause: true
    level: must
    harm: breaks
    by: harness
    source: "RFC 9110: Retry-After"
    text: The caller is told to wait as long as the upstream asked.
    effect: Clients retry too early, use up their retries, and fail.
  - id: gateway.failure.status
    level: should
    harm: breaks
    by: harness
    source: "OpenAI and Anthropic API references: Errors"
    text: An error keeps its status. 503 and 529 mean the same, and a 500 may become a 502.
    effect: The SDKs raise another class of exception, so a program's handler does not run.
  - id: gateway.failure.cause
    one_cause: true
    level: should
    harm: breaks
    by: harness
    source: "OpenAI and Anthropic API references: Errors"
    text: An error keeps its code or its type, and a 4xx its message, unless it is about the gateway's own key.
    effect: A program cannot tell a full context or an empty account from other errors.
  - id: gateway.failure.repeated
    level: should
    harm: breaks
    by: harness
    source: "RFC 9110: 400 Bad Request"
    text: A request that the upstream calls invalid is not sent to it again.
    effect: The error comes late, and the retries use up the rate limit.
  - id: gateway.reply.finish
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references: finish_reason, stop_reason"
    text: A reply that was cut off, filtered or refused at the upstream says so to the caller.
    effect: A program takes a partial reply for a whole one.
  - id: gateway.reply.thinking
    level: must
    harm: corrupts
    source: "Anthropic API reference: Extended thinking; OpenAI API reference: Reasoning"
    text: Thinking reaches the caller, with its signature, where both APIs have a place for it.
    effect: The model loses its thinking between turns, or the next request is refused.
  - id: gateway.usage
    one_cause: true
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references: usage"
    text: Input, output, cached and reasoning tokens are the upstream's counts, added up as the caller's API does.
    effect: Costs and the size of the context are reported wrongly.
  - id: gateway.usage.details
    one_cause: true
    level: should
    harm: corrupts
    by: harness
    source: "OpenAI and Anthropic API references: usage"
    text: Between two sides with the same API, every other count in the usage is kept.
    effect: Tokens that have a price of their own are missing from the costs.
  - id: gateway.request.settings
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references: request fields"
    text: Each setting that changes the answer or the bill reaches the upstream if its API has it, or is refused.
    effect: The model answers with other settings than the program chose, and nobody is told.
  - id: gateway.request.history
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references: messages, input"
    text: Each part of the conversation and of the tools reaches the upstream if its API has it, or is refused.
    effect: The model answers without a part of the conversation, and nobody is told.
  - id: gateway.request.key-order
    one_cause: true
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured model outputs, Key ordering"
    text: The properties of each schema, of the output or of a tool, reach the upstream in the caller's order.
    effect: The model writes the fields in another order, such as its answer before its reasons.
  - id: gateway.request.extensions
    level: should
    harm: corrupts
    source: "vLLM and DeepSeek API references: extra request fields"
    text: The common extensions of Chat Completions reach an upstream with that API, or are refused.
    effect: A model server's own settings have no effect behind the gateway.
  - id: gateway.request.nothing-added
    level: should
    harm: corrupts
    source: "OpenAI and Anthropic API references: request fields"
    text: A plain request gets no setting and no text that the caller did not send.
    effect: The model answers otherwise than it would directly, or is cut off at a limit that nobody chose.
