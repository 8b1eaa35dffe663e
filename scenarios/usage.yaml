anchors:
  - &count {$is: {type: integer, minimum: 1}}

scenarios:
  - id: plain
    covers: [usage.counted, usage.reported]
    capability: usage
    stream: false
    send: {user: Name a colour., max_tokens: 16}
    expect: &counted
      - {apis: [chat], fields: {/usage/prompt_tokens: *count, /usage/completion_tokens: *count}}
      - {apis: [responses], fields: {/usage/input_tokens: *count, /usage/output_tokens: *count}}
      # Messages counts cached input apart, so its input_tokens may be 0.
      - {apis: [messages], fields: {/usage/input_tokens: {$is: {type: integer}}, /usage/output_tokens: *count}}

  - id: streamed
    covers: [usage.counted, params.include-usage]
    capability: usage
    stream: true
    send: {user: Name a colour., max_tokens: 16, chat: {stream_options: {include_usage: true}}}
    expect: *counted

  # No tokenizer makes fewer than 40 tokens of this prompt.
  - id: prompt-seen-before
    covers: [usage.repeatable]
    capability: usage
    apis: [chat, responses]
    stream: false
    send:
      system: {$make: text, size: 400, of: "Answer in one word. "}
      user: Name a colour.
      max_tokens: 16
    then:
      - expect:
          - {apis: [chat], fields: {/usage/prompt_tokens: &whole {$is: {type: integer, minimum: 40}}}}
          - {apis: [responses], fields: {/usage/input_tokens: *whole}}
