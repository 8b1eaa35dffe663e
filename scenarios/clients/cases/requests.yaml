# A client sends what it was asked to. Every other case checks its requests too.
cases:
  - id: text
    covers: client.requests.valid
    stream: both
    reply: {text: It is sunny.}

  - id: unicode
    covers: client.requests.faithful
    stream: both
    user: "Say \"grün\", 青 and 👋,\nwith a \\ between them."
    reply: {text: It is sunny.}

  - id: path-in-base-url
    covers: client.requests.faithful
    stream: both
    prefix: /gateway/team-1
    reply: {text: It is sunny.}

  - id: nested-schema
    covers: client.requests.faithful
    stream: both
    tools:
      - name: plan_trip
        description: Plan a trip.
        parameters:
          type: object
          required: [stops]
          properties:
            stops:
              type: array
              items:
                type: object
                required: [city]
                properties:
                  city: {type: string, enum: [Oslo, Rome]}
    reply: {calls: [{name: plan_trip, arguments: {stops: [{city: Oslo}]}}]}
