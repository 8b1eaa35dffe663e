# What can go wrong between a model and its callers, although each reply is well formed.
group: metered
requirements:
  - id: reply.no-markup
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references: thinking and calls have fields of their own"
    text: The control tokens and tags of the model's template stay out of the text, the thinking and the calls.
    effect: Users see raw markup or private thinking, and an agent may miss a call or run it with wrong arguments.
    by: judge
  - id: reply.nothing-unasked
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references; Ollama API reference; RFC 9110: Accept-Encoding"
    text: A reply holds nothing that only a client which asked for it can handle.
    effect: A client that follows the vendor's examples crashes, as on choices[0] of a chunk with no choices.
    by: judge
  - id: reply.no-unasked-thinking
    level: should
    harm: breaks
    source: "Anthropic API reference: Messages"
    text: A Message has a thinking block only if the request asks for thinking.
    effect: A client that reads the text of the first block crashes.
    by: judge
  - id: prompt.whole
    level: must
    harm: corrupts
    source: "OpenAI API reference: truncation; Anthropic guide: Context windows"
    text: A long prompt is read whole, or refused.
    effect: The model answers without a part of its prompt, and the caller is not told.
    by: judge
  - id: prompt.recalled
    level: should
    harm: corrupts
    source: "OpenAI API reference: truncation; Anthropic guide: Context windows"
    text: A model that finds each code in a short prompt, and some in a long one, finds the others there too.
    effect: A part of a long prompt is probably dropped, although the usage counts it. A weak model can look the same.
  - id: stream.as-written
    level: must
    harm: breaks
    source: "OpenAI and Anthropic API references: Streaming"
    text: The text of a stream is sent while the model writes it.
    effect: Users look at an empty screen until the reply is finished, and clients may time out.
