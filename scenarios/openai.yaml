scenarios:
  - id: chat
    covers: [openai.function-name]
    apis: [chat]
    stream: false
    send:
      user: Name a colour.
      max_tokens: 16
      tools: [{name: clock-get_time2, parameters: {type: object, properties: {}}}]
    operator: [{text: Red.}]
    refuse:
      dot-in-a-name: {tools: [{name: clock.get_time2, parameters: {type: object, properties: {}}}]}
      top-logprobs-alone: {covers: [openai.top-logprobs-alone], body: {top_logprobs: 2}}
      stream-options-alone: {covers: [openai.stream-options-alone], body: {stream_options: {include_usage: true}}}
      both-token-limits: {covers: [openai.token-limit-pair], body: {max_tokens: 16, max_completion_tokens: 16}}
      unknown-field: {covers: [openai.unknown-field], body: {no_such_field: true}}
