# What OpenAI's and Anthropic's documents demand of any compatible server, and Wetware promises too.
group: core
requirements:
  - id: endpoint.chat
    level: must
    harm: breaks
    source: "Wetware: Chat completions; OpenAI API reference: Chat Completions"
    text: Chat Completions answers a user's message with text.
    effect: No application that speaks Chat Completions can use the server.
  - id: text.unicode
    level: must
    harm: corrupts
    source: "Wetware: Chat completions; OpenAI API reference: Chat Completions"
    text: Text in any script passes in both directions unchanged.
    effect: Text in other scripts arrives changed, and nothing says so.
  - id: text.parts
    level: must
    harm: breaks
    source: "Wetware: Chat completions; OpenAI API reference: Chat Completions"
    text: The content of a message may be a list of text parts.
    effect: Frameworks that always send a list of parts cannot use the server.
  - id: roles.system
    level: must
    harm: breaks
    source: "Wetware: Chat completions; OpenAI API reference: Chat Completions"
    text: A system prompt is accepted.
    effect: Any application that has a system prompt fails.
  - id: roles.developer
    level: must
    harm: breaks
    source: "Wetware: Chat completions; OpenAI API reference: Chat Completions"
    text: A developer message is accepted on Chat Completions and Responses.
    effect: Clients that send their system prompt as a developer message fail.
  - id: history.turns
    level: must
    harm: breaks
    source: "Wetware: Chat completions; OpenAI API reference: Chat Completions"
    text: Earlier user and assistant messages are accepted, the server's own replies among them.
    effect: A conversation fails at its second turn.

  - id: endpoint.responses
    level: must
    harm: breaks
    source: "Wetware: Responses; OpenAI API reference: Responses"
    text: Responses answers a user's message with text.
    effect: No application that speaks Responses, such as Codex, can use the server.
  - id: responses.input
    level: must
    harm: breaks
    source: "Wetware: Responses; OpenAI API reference: Responses"
    text: The input is a string or a list of messages.
  - id: responses.instructions
    level: must
    harm: breaks
    source: "Wetware: Responses; OpenAI API reference: Responses"
    text: Instructions are accepted beside the input.

  - id: endpoint.messages
    level: must
    harm: breaks
    source: "Wetware: Anthropic Messages; Anthropic API reference: Messages"
    text: Messages answers a user's message with text.
    effect: No application that speaks Messages, such as Claude Code, can use the server.
  - id: endpoint.count_tokens
    level: must
    harm: breaks
    source: "Wetware: Anthropic Messages; Anthropic API reference: Messages"
    text: count_tokens answers with a positive count.
    effect: A client cannot find out whether a prompt fits before it sends it.
  - id: count-tokens.grows
    level: should
    harm: corrupts
    source: "Wetware: Anthropic Messages; Anthropic API reference: Messages"
    text: The count grows with the messages and the system prompt.
    effect: Costs and the room left in the context are worked out from a wrong count.

  - id: endpoint.models
    level: must
    harm: breaks
    source: "Wetware: Models; OpenAI API reference: Models"
    text: The server lists its models.
    effect: A client cannot offer a choice of models, and some refuse to start.
  - id: models.listed
    level: should
    harm: cosmetic
    source: "Wetware: Models; OpenAI API reference: Models"
    text: The list names the model that answers requests.
  - id: models.retrieve
    level: must
    harm: breaks
    source: "Wetware: Models; OpenAI API reference: Models"
    text: A model can be retrieved by its id.
  - id: models.retrieve.unknown
    level: must
    harm: lax
    source: "Wetware: Models; OpenAI API reference: Models"
    text: Retrieving a model that does not exist is refused.

  - id: stream.text
    level: must
    harm: breaks
    source: "Wetware: Streaming; OpenAI and Anthropic API references: Streaming"
    text: With stream set to true, text comes as server-sent events.
    effect: Chat interfaces and agents, which stream by default, get no reply.
  - id: stream.calls
    level: must
    harm: breaks
    source: "Wetware: Streaming; OpenAI and Anthropic API references: Streaming"
    text: With stream set to true, function calls come as server-sent events.
    effect: An agent that streams cannot call a tool.
  - id: stream.off
    level: must
    harm: breaks
    source: "Wetware: Streaming; OpenAI and Anthropic API references: Streaming"
    text: With stream false or left out, the reply is one JSON document.
    effect: A client that waits for one JSON document cannot read the reply.

  - id: tools.call
    level: must
    harm: breaks
    source: "Wetware: Function tools; OpenAI and Anthropic API references: Tools"
    text: A request may define functions, and the reply may call one.
    effect: No agent can call a tool.
  - id: tools.parallel
    level: must
    harm: breaks
    source: "Wetware: Function tools; OpenAI and Anthropic API references: Tools"
    text: A reply may hold several calls, and the next request a result for each.
    effect: An agent fails as soon as the model calls two tools at once.
  - id: tools.round-trip
    level: must
    harm: breaks
    source: "Wetware: Function tools; OpenAI and Anthropic API references: Tools"
    text: A call and its result are accepted as history, and the conversation goes on.
    effect: An agent fails when it sends a tool's result back.
  - id: tools.choice.auto
    level: must
    harm: breaks
    source: "Wetware: Function tools; OpenAI and Anthropic API references: Tools"
    text: The tool choice auto permits text or calls.
  - id: tools.history.unmatched
    level: must
    harm: lax
    source: "Wetware: Function tools; OpenAI and Anthropic API references: Tools"
    text: A tool result that answers no call is refused.
    effect: An agent that has lost a call gets a reply here, and an error from the vendor.
  - id: tools.history.unanswered
    level: must
    harm: lax
    source: "Wetware: Function tools; OpenAI and Anthropic API references: Tools"
    text: A history that goes on past a call with no result is refused.
    effect: An agent that has lost a result gets a reply here, and an error from the vendor.
  - id: tools.choice.undefined
    level: must
    harm: lax
    source: "Wetware: Function tools; OpenAI and Anthropic API references: Tools"
    text: A tool choice that names a function which the request does not define is refused.
    effect: A mistyped name in the tool choice goes unnoticed.

  - id: callers.apart
    level: must
    harm: exposes
    source: "Wetware: Chat completions; OpenAI and Anthropic API references"
    text: Each caller gets the reply to its own request, and no word of another's.
    effect: One user reads what another wrote.

  - id: request.malformed
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A body that is not a JSON object is refused.
  - id: request.required
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A request with no messages is refused.
  - id: request.required.model
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A request that names no model is refused.
  - id: request.required.max-tokens
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A Messages request without max_tokens is refused.
  - id: request.types
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A field of the wrong type is refused.
  - id: request.role
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A message with an unknown role is refused.
    effect: A mistyped role goes unnoticed, and its message may never reach the model.
  - id: request.model
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A request for a model that does not exist is refused.
    effect: A mistyped model name goes unnoticed, and another model answers.
  - id: request.path
    level: must
    harm: lax
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: A request for a path that does not exist is refused.
  - id: status.invalid
    level: assumed
    harm: cosmetic
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: An invalid request gets status 400.
  - id: status.not-found
    level: assumed
    harm: cosmetic
    source: "Wetware: Errors; OpenAI and Anthropic API references: Errors"
    text: An unknown model or path gets status 404.

  - id: auth.missing
    level: must
    harm: exposes
    source: "Wetware: Quick start; OpenAI and Anthropic API references: Authentication"
    text: A request with no key is refused.
    effect: Anybody who can reach the server can use it without a key.
  - id: auth.wrong
    level: must
    harm: exposes
    source: "Wetware: Quick start; OpenAI and Anthropic API references: Authentication"
    text: A request with a wrong key is refused.
    effect: A revoked or guessed key works.
  - id: auth.status
    level: assumed
    harm: cosmetic
    source: "Wetware: Quick start; OpenAI and Anthropic API references: Authentication"
    text: A missing or wrong key gets status 401.
