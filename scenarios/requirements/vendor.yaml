# What OpenAI's and Anthropic's documents promise of a server with a model behind it.
group: vendor
requirements:
  - id: field.n
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: n gives that many choices.
    effect: The caller gets fewer choices than it asked for.
  - id: field.max_completion_tokens
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: max_completion_tokens cuts a long reply off, and the reply says so.
    effect: A reply runs past its limit, or a reply that was cut off looks whole.
  - id: field.logprobs
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: logprobs gives the log probability of each token.
    effect: A caller that scores replies gets nothing to score them by.
  - id: field.top_logprobs
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: top_logprobs gives alternatives for each token.
    effect: A caller that scores replies gets nothing to score them by.
  - id: field.logit_bias
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: A logit_bias of 100 leaves the model only that token to choose.
    effect: A caller that bans or forces tokens gets an ordinary reply.
  - id: field.seed
    level: should
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: The same seed gives the same reply to the same request.
    effect: A test that relies on the seed gives another result each time.

  - id: field.max_tokens
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: max_tokens cuts a long reply off, and the reply says so.
    effect: A reply runs past its limit, or a reply that was cut off looks whole.
  - id: field.stop
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A stop sequence ends the reply before it.
    effect: The reply runs on past the place where the caller wanted it to end.
  - id: field.tool_choice
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A tool choice overrules what the model would have done.
    effect: The model calls what it likes, although the caller decided for it.
  - id: finish.stop-sequence
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A Message that a stop sequence ended says so, and names the sequence.
    effect: The caller cannot tell whether the model finished or met a stop sequence.
  - id: usage.counted
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A reply reports how many tokens went in and came out.
    effect: The caller cannot track its costs, or how full the context is.
  - id: usage.repeatable
    level: should
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: The same prompt counts the same number of tokens, cached or not.
    effect: Costs and the room left in the context are worked out from a wrong count.
  - id: schemas.standard
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A function's schema may use standard JSON Schema keywords.
    effect: Tools whose schemas come from Pydantic, Zod or an MCP server are refused.
  - id: images.input
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A model that can see accepts an image as base64 data.
  - id: images.results
    level: should
    harm: breaks
    source: "OpenAI API reference: Responses; Anthropic API reference: Messages"
    text: A model that can see accepts an image in a tool's result.
    effect: An agent cannot show the model a screenshot.
  - id: content.exact
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: Text, arguments and results pass in both directions unchanged, however they are written.
    effect: The model or the caller gets other content than was sent, or a valid request is refused.
  - id: history.forms
    level: should
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: The less usual forms of a history are accepted, such as two user messages in a row or an empty result.
    effect: A conversation that the vendor accepts cannot go on.
  - id: tools.custom
    level: should
    harm: breaks
    source: "OpenAI API reference: Responses"
    text: A custom tool is offered, called with free text, and answered.
    effect: Coding agents that edit files through a custom tool do not work.
  - id: tools.namespace
    level: should
    harm: breaks
    source: "OpenAI API reference: Responses"
    text: A tool in a namespace is offered, called under that namespace, and answered.
    effect: A client cannot tell which of its tools was called.
  - id: request.range
    level: should
    harm: lax
    source: "OpenAI and Anthropic API references"
    text: A sampling parameter outside its documented range is refused.
  - id: accepts.sampling
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: Sampling parameters within their documented ranges are accepted.
    effect: A client that always sends this field cannot use the server.
  - id: accepts.hints
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: Fields that only label a request, or turn storage off, are accepted.
    effect: A client that always sends this field cannot use the server.

  - id: field.max_output_tokens
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses"
    text: max_output_tokens cuts a long reply off, and the Response is incomplete.
    effect: A reply runs past its limit, or a reply that was cut off looks whole.
  - id: accepts.reasoning-item
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses"
    text: A reasoning item with a summary and no content is accepted as input.
    effect: An agent that replays its history fails after the first reasoning item.
  - id: accepts.namespace
    level: should
    harm: breaks
    source: "OpenAI API reference: Responses"
    text: Function tools may stand beside a namespace of tools.
  - id: responses.previous.unknown
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses"
    text: A previous_response_id that the server cannot resolve is refused.
    effect: The model answers without the earlier conversation, and nothing says so.

  - id: field.json_object
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: In JSON mode the reply is JSON, whatever the prompt asks for.
    effect: The caller parses prose as JSON.
  - id: field.text.format
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: On Responses, a JSON text format gives JSON, whatever the prompt asks for.
    effect: The caller parses prose as JSON.
  - id: field.json_schema
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: With a strict JSON Schema the reply fits it, whatever the prompt asks for.
    effect: The caller trusts a reply to fit its schema, and it does not.

  - id: accepts.system-entry
    level: should
    harm: breaks
    source: "Anthropic's Python SDK 2.25.0: MessageParam"
    text: Messages accepts a system entry among the messages.

  - id: endpoint.embeddings
    level: must
    harm: breaks
    source: "OpenAI API reference: Embeddings"
    text: Embeddings answers a text with a vector of numbers.
    effect: Search and retrieval cannot be built on the server.
  - id: embeddings.batch
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: A list of texts gets one vector for each, in order.
    effect: Vectors are stored with the wrong texts.
  - id: embeddings.base64
    level: must
    harm: breaks
    source: "OpenAI API reference: Embeddings"
    text: With encoding_format base64, a vector comes as packed 32-bit floats.
    effect: A client that asked for one encoding cannot decode the other.
  - id: field.dimensions
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: A model that accepts dimensions gives a vector of that length.
    effect: The vectors do not fit the index that was built for them.
  - id: embeddings.tokens
    level: should
    harm: breaks
    source: "OpenAI API reference: Embeddings"
    text: The input may be token ids.
  - id: embeddings.invalid
    level: must
    harm: lax
    source: "OpenAI API reference: Embeddings"
    text: A request with no input, or with input of the wrong type, is refused.
