# The Open Responses specification of 2026-04-24, where it says more than OpenAI's documents, or something else.
group: open-responses
requirements:
  - id: open-responses.shape
    level: must
    harm: breaks
    source: "Open Responses: OpenAPI document"
    text: >-
      A Response and each event have every member that the schema requires, null or not. An extension's item has an id
      and a status.
    effect: A client that is generated from the schema rejects the reply.
    by: judge
  - id: open-responses.prefix
    level: must
    harm: breaks
    source: "Open Responses: Extending Open Responses"
    text: >-
      An item or event that the specification does not define has a type such as `acme:trace`. Raw reasoning streams as
      response.reasoning.delta.
    effect: A client that is generated from the schema rejects the reply, or misses what the event brings.
    by: judge
  - id: open-responses.incomplete
    level: must
    harm: corrupts
    source: "Open Responses: Items are state machines"
    text: An incomplete item is the last one, and its Response is incomplete too.
    effect: The caller takes a reply that was cut off for a whole one.
    by: judge
  - id: open-responses.token-limit
    level: must
    harm: corrupts
    source: "Open Responses: Items are state machines"
    text: A Response that uses up max_output_tokens is incomplete.
    effect: The caller takes a reply that was cut off for a whole one.
  - id: open-responses.stream.done
    level: must
    harm: breaks
    source: "Open Responses: HTTP Responses"
    text: The last event of a stream is [DONE].
    effect: A client that waits for [DONE] takes the reply as cut off.
    by: judge
  - id: open-responses.stream.failed
    level: should
    harm: breaks
    source: "Open Responses: Errors"
    text: An error in a stream is followed by response.failed.
    effect: A client that follows the Response's status never sees it end.
    by: judge
  - id: open-responses.stream.no-id
    level: should
    harm: cosmetic
    source: "Open Responses: HTTP Responses"
    text: An event has no id line.
    effect: A client may try to resume a stream that cannot be resumed.
    by: judge
  - id: open-responses.phase
    level: must
    harm: breaks
    source: "Open Responses: OpenAPI document"
    text: An assistant message in the input may have a phase.
    effect: A client cannot send back the replies of a model that labels its commentary.
  - id: open-responses.allowed-tools
    level: must
    harm: corrupts
    source: "Open Responses: allowed_tools"
    text: A tool_choice of the type allowed_tools is accepted, and only the tools that it lists are called.
    effect: The caller cannot keep the model from a tool.
  - id: open-responses.options
    level: must
    harm: breaks
    source: "Open Responses: OpenAPI document"
    text: The optional members of the request's schema are accepted.
    effect: A request that suits the schema is refused.
  - id: open-responses.previous-response
    level: must
    harm: corrupts
    source: "Open Responses: previous_response_id"
    text: With previous_response_id, the model gets that Response's input, then its output, then the new input.
    effect: The model answers without the conversation so far.
  - id: open-responses.item-reference
    level: should
    harm: corrupts
    source: "Open Responses: Required item fields"
    text: An item_reference in the input stands for the stored item of that id.
    effect: A client that refers to earlier items loses them, or is refused.
  - id: open-responses.compaction
    level: must
    harm: breaks
    source: "Open Responses: OpenAPI document"
    text: A compaction has a compaction item, and its output is accepted as the input of a new Response.
    effect: A long conversation cannot go on.
  - id: open-responses.compaction.shape
    level: must
    harm: breaks
    source: "Open Responses: OpenAPI document"
    text: A compaction has every member that the schema requires.
    effect: A client that is generated from the schema rejects the compaction.
    by: judge
  - id: open-responses.compaction.model
    level: must
    harm: lax
    source: "Open Responses: Compliance tests"
    text: A compaction without a model is refused with 400 or 422.
    effect: The caller's mistake goes unnoticed.
  - id: open-responses.websocket
    level: must
    harm: breaks
    source: "Open Responses: WebSocket Transport"
    text: On a WebSocket, each response.create is answered with the events of a stream.
    effect: A client cannot use the WebSocket that the server opened.
  - id: open-responses.websocket.messages
    level: must
    harm: breaks
    source: "Open Responses: WebSocket Transport"
    text: Each message on a WebSocket is an event with a type. [DONE] belongs to HTTP.
    effect: A client fails on the message, or takes it for the answer to its next turn.
    by: judge
  - id: open-responses.websocket.error
    level: must
    harm: breaks
    source: "Open Responses: WebSocket Errors"
    text: A turn that fails gets an error message with a status, and an error that has a code.
    effect: A client cannot tell whether to send the whole conversation again.
    by: judge
  - id: open-responses.websocket.continuation
    level: should
    harm: breaks
    source: "Open Responses: WebSocket Continuation"
    text: The last Response on a WebSocket can be continued there, even with store set to false.
    effect: The caller has to send the whole conversation with each turn.
  - id: open-responses.websocket.not-found
    level: must
    harm: corrupts
    source: "Open Responses: WebSocket Continuation"
    text: >-
      A turn that continues an unknown Response, or an unstored one of another connection, fails with
      previous_response_not_found.
    effect: The model answers without the conversation, or the server keeps what it was told not to store.
  - id: open-responses.websocket.eviction
    level: must
    harm: lax
    source: "Open Responses: WebSocket Continuation"
    text: After a turn fails, the unstored Response that it continued is not found.
    effect: The caller goes on from a state that the server had to drop.
  - id: open-responses.websocket.key
    level: should
    harm: exposes
    source: "Open Responses: HTTP Requests"
    text: A WebSocket with a wrong key is refused, or its turn is.
    effect: Anybody can use the model.
  - id: open-responses.offers.websocket
    level: should
    harm: breaks
    source: "Open Responses: WebSocket Transport"
    text: The server may open a WebSocket on /v1/responses.
    effect: A client has to use HTTP.
    by: harness
    one_cause: true
  - id: open-responses.offers.compaction
    level: should
    harm: breaks
    source: "Open Responses: OpenAPI document"
    text: The server may serve /v1/responses/compact.
    effect: A client has to shorten a long conversation itself.
    by: harness
    one_cause: true
  - id: open-responses.offers.storage
    level: should
    harm: breaks
    source: "Open Responses: Items are state machines"
    text: The server may store Responses. One that does not refuses store, or answers with store set to false.
    effect: A client has to send the whole conversation with each request.
    by: harness
    one_cause: true
