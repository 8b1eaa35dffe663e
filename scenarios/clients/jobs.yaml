# What `wetcheck run --client` has each client do, on each API that it speaks.
jobs:
  - id: text
    kind: reply
    user: Say hello in one short sentence.
    answer: Hello, Tromsø! 👋

  - id: stream
    kind: reply
    stream: true
    user: Name three colours in one short sentence.
    answer: Red, grün and 青 are three colours.

  - id: tool-loop
    kind: tool_loop
    stream: true
    user: What is the weather in Oslo? Use the get_weather tool.
    tools: [get_weather]
    arguments: {city: Oslo}
    tool_result: 18 degrees and sunny
    answer: It is 18 degrees in Oslo.

  - id: structured
    kind: structured
    needs: field.json_schema
    user: Which city is the capital of Norway? Answer in JSON.
    schema:
      type: object
      properties: {city: {type: string}}
      required: [city]
      additionalProperties: false
    arguments: {city: Oslo}

  - id: second-turn
    kind: second_turn
    user: My name is Ada. Greet me in one short sentence.
    first_answer: Good morning to you, Ada.
    again: What is my name?
    answer: Your name is Ada.
