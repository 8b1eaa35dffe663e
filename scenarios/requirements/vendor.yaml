# What OpenAI's and Anthropic's documents promise of a server with a model behind it.
group: vendor
requirements:
  - id: field.n
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: n gives that many choices.
  - id: field.max_completion_tokens
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: max_completion_tokens cuts a long reply off, and the reply says so.
  - id: field.logprobs
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: logprobs gives the log probability of each token.
  - id: field.top_logprobs
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: top_logprobs gives alternatives for each token.
  - id: field.logit_bias
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: A logit_bias of 100 leaves the model only that token to choose.
  - id: field.seed
    level: should
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: The same seed gives the same reply to the same request.

  - id: field.max_tokens
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: max_tokens cuts a long reply off, and the reply says so.
  - id: field.stop
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A stop sequence ends the reply before it.
  - id: field.tool_choice
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A tool choice overrules what the model would have done.
  - id: finish.stop-sequence
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A Message that a stop sequence ended says so, and names the sequence.
  - id: usage.counted
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A reply reports how many tokens went in and came out.
  - id: usage.repeatable
    level: should
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: The same prompt counts the same number of tokens, cached or not.
  - id: schemas.standard
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A function's schema may use standard JSON Schema keywords.
  - id: images.input
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A model that can see accepts an image as base64 data.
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
  - id: accepts.hints
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: Fields that only label a request, or turn storage off, are accepted.

  - id: field.max_output_tokens
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses"
    text: max_output_tokens cuts a long reply off, and the Response is incomplete.
  - id: accepts.reasoning-item
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses"
    text: A reasoning item with a summary and no content is accepted as input.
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

  - id: field.json_object
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: In JSON mode the reply is JSON, whatever the prompt asks for.
  - id: field.text.format
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: On Responses, a JSON text format gives JSON, whatever the prompt asks for.
  - id: field.json_schema
    level: must
    harm: corrupts
    source: "OpenAI guide: Structured outputs"
    text: With a strict JSON Schema the reply fits it, whatever the prompt asks for.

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
  - id: embeddings.batch
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: A list of texts gets one vector for each, in order.
  - id: embeddings.base64
    level: must
    harm: breaks
    source: "OpenAI API reference: Embeddings"
    text: With encoding_format base64, a vector comes as packed 32-bit floats.
  - id: field.dimensions
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: A model that accepts dimensions gives a vector of that length.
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
