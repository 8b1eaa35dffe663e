# Text, roles and history, on any compatible server.
anchors:
  # Precomposed and combining accents, right-to-left text, characters outside the BMP, and a joined emoji.
  - &scripts "Grüße, é and e\u0301, 你好, مرحبا, 𝄞, 👩\u200d🔬"
  # What breaks careless JSON escaping or line splitting.
  - &separators "a\nb\r\nc\td \"e\" \\n \u2028 \u2029 \u0085 </script>\n\ndata: [DONE]\n\nevent: error"

scenarios:
  - id: unicode
    covers: [text.unicode]
    send: {user: *scripts}
    operator: [{text: *scripts}]
    accept:
      separators: {user: *separators, operator: [{text: *separators}]}

  - id: parts
    covers: [text.parts]
    stream: false
    send: {user: [Here is one part., "Here is another. Say hello."]}

  - id: system
    covers: [roles.system]
    stream: false
    send: {system: Answer in one word., user: "What colour is the sky?"}

  - id: developer
    covers: [roles.developer]
    apis: [chat, responses]
    stream: false
    send:
      history: [{developer: Answer in one word.}]
      user: What colour is the sky?

  - id: history
    covers: [history.turns]
    stream: false
    send:
      history:
        - {user: My name is Ada.}
        - {assistant: "Hello, Ada."}
      user: What is my name?

  - id: own-reply-as-history
    covers: [history.turns]
    send: {user: Name a colour.}
    operator: [{text: Red.}]
    then:
      - send: {user: Name another.}
        operator: [{text: Blue.}]

  - id: input-forms
    covers: [responses.input]
    apis: [responses]
    stream: false
    send:
      responses: {input: "Say hello. {marker}"}
    accept:
      plain-message:
        responses: {input: [{role: user, content: "Say hello. {marker}"}]}
      typed-message:
        responses:
          input: [{type: message, role: user, content: [{type: input_text, text: "Say hello. {marker}"}]}]

  - id: instructions
    covers: [responses.instructions]
    apis: [responses]
    stream: false
    send:
      user: What do you think about this architecture?
      responses: {instructions: Be concise and specific., store: false}

  - id: count-grows
    covers: [count-tokens.grows]
    capability: usage
    apis: [count_tokens]
    stream: false
    send:
      user: &long {$make: text, size: 2000, of: "one cat and two dogs, "}
    expect:
      fields: {/input_tokens: {$is: {type: integer, minimum: 150}}}
    accept:
      system: {system: *long, user: hello}
