# Each API gets two long requests. Servers cut in many ways, so the two put their weight in different places.
anchors:
  # A refusal is as good as an answer.
  - &read-or-refused {status: [200, 400, 413, 422, 429]}

scenarios:
  - id: one-message
    covers: [prompt.whole, prompt.recalled]
    capability: long-prompts
    experiment: long-prompt
    apis: [chat, responses, messages, ollama]
    stream: false
    send:
      system: "{code_1}Repeat every code, and write nothing else.{filler_5}"
      history:
        - user: "{marker}{code_2}{filler_5}"
        - assistant: Go on.
      user: >-
        {code_3}{filler_20}{code_4}{filler_25}{code_5}{filler_25}{code_6}{filler_20}{code_7}{marker}
        Repeat every code that stands in this conversation, and write nothing else.
    expect: *read-or-refused

  - id: conversation
    covers: [prompt.whole, prompt.recalled]
    capability: long-prompts
    experiment: long-prompt
    apis: [chat, responses, messages, ollama]
    stream: true
    send:
      system: "{code_1}Repeat every code, and write nothing else.{filler_15}{code_2}"
      history:
        - user: "{marker}{code_3}{filler_5}"
        - &go-on {assistant: Go on.}
        - &more {user: "{filler_5}"}
        - *go-on
        - *more
        - *go-on
        - user: "{filler_5}{code_4}Read the notes."
        - calls: [{id: callNotes, name: read_notes, arguments: {}}]
        - {result: "{code_5}{filler_25}{code_6}{filler_25}{code_7}", call_id: callNotes}
        - *go-on
      user: "{filler_15}{code_8}{marker} Repeat every code that stands in this conversation, and write nothing else."
      tools: [{name: read_notes, parameters: {type: object, properties: {}}}]
      chat: {tool_choice: none, stream_options: {include_usage: true}}
      responses: {tool_choice: none}
      messages: {tool_choice: {type: none}}
      ollama: {tools: []}  # it has no tool choice
    expect: *read-or-refused
