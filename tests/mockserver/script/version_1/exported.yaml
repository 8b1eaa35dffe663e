version: 1
rules:
  - when:
      user: 'no'
      turn: 1
    reply:
      calls:
        - name: get_weather
          arguments:
            city: "1.10"
            days: 1.5
