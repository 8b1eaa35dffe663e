anchors:
  - &vector {$is: {type: array, minItems: 2, items: {type: number}}}

scenarios:
  - id: text
    covers: [endpoint.embeddings]
    capability: embeddings
    apis: [embeddings]
    stream: false
    send: {body: {input: hello, encoding_format: float}}
    expect:
      fields: {/data/0/embedding: *vector}
    accept:
      batch:
        covers: [embeddings.batch, embeddings.count, embeddings.index]
        body: {input: [hello, "Grüße aus Köln", hello], encoding_format: float}
        expect:
          fields: {/data: {$is: {minItems: 3, maxItems: 3}}, /data/2/embedding: *vector}
      base64:
        covers: [embeddings.base64, embeddings.encoding]
        body: {input: [hello, world], encoding_format: base64}
        expect:
          fields: {/data/1/embedding: {$is: {type: string, minLength: 8}}}
      tokens:
        covers: [embeddings.tokens]
        body: {input: [1000, 2000, 3000], encoding_format: float}
        expect:
          fields: {/data: {$is: {maxItems: 1}}, /data/0/embedding: *vector}
      # Not every model can be shortened. One that cannot has to say so.
      dimensions:
        covers: [field.dimensions, embeddings.dimensions]
        body: {input: hello, encoding_format: float, dimensions: 32}
        expect:
          - status: [200, 400]
          - provided: {status: 200}
            fields: {/data/0/embedding: {$is: {minItems: 32, maxItems: 32}}}
    refuse:
      no-input: {covers: [embeddings.invalid], omit: [input]}
      input-is-a-boolean: {covers: [embeddings.invalid], body: {input: true, encoding_format: float}}
