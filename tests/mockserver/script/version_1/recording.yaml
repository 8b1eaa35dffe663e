version: 1
rules:
  - when:
      user: Weather?
      turn: 1
      system: Be brief.
      tools:
        - get_weather
      extras: none
    reply:
      calls:
        - name: get_weather
          arguments:
            city: Ås
  - when:
      user: Weather?
      turn: 2
      after_call: get_weather
      tool_result: rain
      system: Be brief.
      tools:
        - get_weather
      extras: none
    reply: |-
      It is: rain

      # Done 😀
  - when:
      user: two
      turn: 2
      earlier:
        - one
      system: ''
      tools: []
      extras: none
    reply: 'Order #12 & 1.10'
  - when:
      user:
        - contains: 'Is '
        - contains: ' valid?'
      turn: 1
      system: ''
      tools: []
      extras: none
    reply: 'Order #12 & 1.10'
