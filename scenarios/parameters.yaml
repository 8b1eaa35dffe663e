# Valid requests that servers often refuse, and invalid ones that they often accept.
scenarios:
  - id: sampling
    covers: [accepts.sampling]
    capability: options
    stream: false
    send: {user: Name a colour., max_tokens: 16, body: {temperature: 0.5}}
    accept:
      top-p: {body: {top_p: 0.9}}
      top-k: {apis: [messages], body: {top_k: 20}}
      temperature-above-1: {apis: [chat], body: {temperature: 1.5}}
      penalties: {apis: [chat], body: {presence_penalty: 0.5, frequency_penalty: -0.5}}
      one-choice: {apis: [chat], body: {n: 1}}
      store-false: {covers: [accepts.hints], apis: [chat, responses], body: {store: false}}
      user:
        covers: [accepts.hints]
        body: {}
        chat: {user: someone}
        responses: {user: someone}
        messages: {metadata: {user_id: someone}}
    refuse:
      negative-temperature: {covers: [request.range], body: {temperature: -1}}
      top-p-above-1: {covers: [request.range], body: {top_p: 2}}

  - id: schema
    covers: [schemas.standard]
    stream: false
    send:
      user: Name a colour.
      max_tokens: 16
      tools: [{name: note, parameters: {type: object, properties: {text: {type: [string, "null"]}}}}]
    operator: [{text: Red.}]
    accept:
      keywords:
        tools:
          - name: note
            parameters:
              $schema: https://json-schema.org/draft/2020-12/schema
              type: object
              properties:
                code: {type: string, pattern: "^[A-Z]{3}$"}
                day: {type: string, format: date}
                labels: {type: object, propertyNames: {maxLength: 20}, additionalProperties: {type: string}}
              additionalProperties: false
      references:
        tools:
          - name: note
            parameters:
              type: object
              properties: {place: {anyOf: [{$ref: "#/$defs/place"}, {type: "null"}]}}
              $defs:
                place: {type: object, properties: {city: {type: string}, kind: {const: town}}}

  - id: reasoning-item
    covers: [accepts.reasoning-item]
    capability: options
    apis: [responses]
    stream: false
    send:
      history:
        - user: Name a colour.
        - raw: {type: reasoning, id: rs_0000000000000000, summary: [{type: summary_text, text: Any colour will do.}]}
        - raw: {type: message, role: assistant, content: [{type: output_text, text: Red., annotations: []}]}
      user: Name another.
      max_tokens: 16

  - id: namespace
    covers: [accepts.namespace]
    apis: [responses]
    stream: false
    send:
      user: Name a colour.
      tools: [get_weather, {name: clock, description: Tells the time., tools: [get_time]}]
      max_tokens: 16
    operator: [{text: Red.}]

  - id: system-entry
    covers: [accepts.system-entry]
    apis: [messages]
    stream: false
    send:
      history: [{user: Name a colour.}, {raw: {role: system, content: Answer in one word.}}]
      max_tokens: 16

  - id: previous-response
    covers: [responses.previous.unknown]
    apis: [responses]
    stream: false
    send: {user: Name a colour., max_tokens: 16}
    refuse:
      unknown: {body: {previous_response_id: resp_0000000000000000}}

  # Not every model can see. One that cannot has to say so.
  - id: image
    covers: [images.input]
    capability: images
    stream: false
    send: {user: ["What colour is this?", {image: png}], max_tokens: 16}
    operator: [{text: Red.}]
    expect:
      seen: {/messages/0/images/0/media_type: image/png}
