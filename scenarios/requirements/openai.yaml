# What OpenAI refuses and other servers may accept.
group: openai
requirements:
  - id: openai.function-name
    level: must
    harm: lax
    source: "OpenAI API reference: Chat Completions"
    text: A function name with a character other than a letter, a digit, an underscore or a dash is refused.
  - id: openai.top-logprobs-alone
    level: must
    harm: lax
    source: "OpenAI API reference: Chat Completions"
    text: top_logprobs without logprobs is refused.
  - id: openai.stream-options-alone
    level: must
    harm: lax
    source: "OpenAI API reference: Chat Completions"
    text: stream_options without stream is refused.

  - id: openai.token-limit-pair
    level: should
    harm: lax
    source: "Recorded exchanges with OpenAI, March 2025"
    text: max_tokens together with max_completion_tokens is refused.
  - id: openai.unknown-field
    level: should
    harm: lax
    source: "Recorded exchanges with OpenAI, March 2025"
    text: A field that the API does not have is refused.
