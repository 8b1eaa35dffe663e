# What the judge checks where a model generates and counts tokens. A human operator does neither.
group: metered
requirements:
  - id: usage.reported
    level: should
    harm: breaks
    source: "OpenAI and Anthropic API references"
    text: A finished reply that is not a Chat Completions stream reports its usage.
    by: judge
    effect: The caller cannot track its costs, or how full the context is.
  - id: params.include-usage
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions streaming"
    text: With include_usage, a stream reports its usage.
    by: judge
    effect: The caller cannot track its costs, or how full the context is.
  - id: params.max-tokens
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: The output has no more tokens than max_tokens, or than Ollama's num_predict.
    by: judge
    effect: The caller pays and waits for more output than it allowed.
  - id: params.max-completion-tokens
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: The output has no more tokens than max_completion_tokens.
    by: judge
    effect: The caller pays and waits for more output than it allowed.
  - id: params.max-output-tokens
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses"
    text: The output has no more tokens than max_output_tokens.
    by: judge
    effect: The caller pays and waits for more output than it allowed.
  - id: params.cut-off
    level: should
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: A reply that uses up its token limit says that it was cut off.
    by: judge
    effect: The caller takes a reply that was cut off for a whole one.
  - id: params.stop
    level: must
    harm: corrupts
    source: "OpenAI and Anthropic API references"
    text: The text does not contain a stop sequence.
    by: judge
    effect: The reply runs on past the place where the caller wanted it to end.
  - id: params.logprobs
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions"
    text: With logprobs, a choice that has text has its log probabilities.
    by: judge
    effect: A caller that scores replies gets nothing to score them by.
