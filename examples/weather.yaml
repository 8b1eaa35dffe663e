# wetcheck serve --script examples/weather.yaml
rules:
  - when: {user: hello}
    reply: Hello from a person.

  # `step: 1` is the first reply to the user's message. Without it, this rule would answer the tool's result too.
  - when: {user: {regex: 'weather in (?P<city>\pL+)'}, step: 1}
    template:
      calls:
        - name: get_weather
          arguments: {city: "{{ match.city }}"}

  - when: {after_call: get_weather}
    template: "The forecast says: {{ tool_result }}"

  - when: {user: busy}
    times: 2
    error: rate_limit

otherwise: auto
