# The judge checks each stream's grammar. These scenarios bring about each kind of stream.
scenarios:
  - id: text
    covers: [stream.text]
    stream: true
    send: {user: Count from one to five.}
    operator: [{text: "One, two, three, four and five."}]
    accept:
      one-character: {operator: [{text: "5"}]}
      outer-whitespace: {operator: [{text: "  One,\n\n  two. \n"}]}
      # Long enough to be cut into pieces, in characters of four bytes that a careless cut would split.
      # The pieces differ, because a gateway may end a stream that repeats one piece.
      long: {operator: [{text: {$make: text, size: 2017, text: "1", of: 🙂🙃😀😎🥰🤔🌍}}]}

  - id: function-call
    covers: [stream.calls]
    stream: true
    send:
      user: What is the weather in Tromsø? Use the get_weather tool.
      tools: [get_weather]
    operator: [{calls: [{name: get_weather, arguments: {city: "Tromsø 🌧, \"the Paris of the North\"\n"}}]}]

  - id: not-asked-for
    covers: [stream.off]
    stream: false
    send: {user: hello, omit: [stream]}
    accept:
      stream-false: {omit: [], body: {stream: false}}
