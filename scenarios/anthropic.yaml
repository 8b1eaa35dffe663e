anchors:
  # One page that says "The grass is green."
  - &pdf JVBERi0xLjQKMSAwIG9iago8PC9UeXBlL0NhdGFsb2cvUGFnZXMgMiAwIFI+PgplbmRvYmoKMiAwIG9iago8PC9UeXBlL1BhZ2VzL0tpZHNbMyAwIFJdL0NvdW50IDE+PgplbmRvYmoKMyAwIG9iago8PC9UeXBlL1BhZ2UvUGFyZW50IDIgMCBSL01lZGlhQm94WzAgMCAyMDAgMTAwXS9Db250ZW50cyA0IDAgUi9SZXNvdXJjZXM8PC9Gb250PDwvRjEgNSAwIFI+Pj4+Pj4KZW5kb2JqCjQgMCBvYmoKPDwvTGVuZ3RoIDQ5Pj4Kc3RyZWFtCkJUIC9GMSAxMiBUZiAyMCA1MCBUZCAoVGhlIGdyYXNzIGlzIGdyZWVuLikgVGogRVQKZW5kc3RyZWFtCmVuZG9iago1IDAgb2JqCjw8L1R5cGUvRm9udC9TdWJ0eXBlL1R5cGUxL0Jhc2VGb250L0hlbHZldGljYT4+CmVuZG9iagp4cmVmCjAgNgowMDAwMDAwMDAwIDY1NTM1IGYgCjAwMDAwMDAwMDkgMDAwMDAgbiAKMDAwMDAwMDA1NCAwMDAwMCBuIAowMDAwMDAwMTA1IDAwMDAwIG4gCjAwMDAwMDAyMTcgMDAwMDAgbiAKMDAwMDAwMDMxNCAwMDAwMCBuIAp0cmFpbGVyCjw8L1NpemUgNi9Sb290IDEgMCBSPj4Kc3RhcnR4cmVmCjM3NwolJUVPRgo=

scenarios:
  - id: headers
    covers: [anthropic.x-api-key]
    apis: [messages]
    stream: false
    via: [http]
    send:
      user: Name a colour.
      max_tokens: 16
      headers: {authorization: null, x-api-key: "{key}", anthropic-version: 2023-06-01}
    refuse:
      no-version:
        covers: [anthropic.version]
        headers: {authorization: null, x-api-key: "{key}", anthropic-version: null}

  - id: thinking
    covers: [anthropic.thinking]
    capability: thinking
    apis: [messages]
    send:
      user: What is 17 times 3?
      max_tokens: 1100
      body: {thinking: {type: enabled, budget_tokens: 1024}}
    operator: [{text: "51"}]
    expect:
      fields: {/content/0/type: thinking, /content/0/signature: {$is: {type: string, minLength: 1}}}
    then:
      - send: {user: "And times 4?"}
        operator: [{text: "68"}]
    refuse:
      small-budget: {covers: [anthropic.thinking.budget], body: {thinking: {type: enabled, budget_tokens: 1023}}}
      budget-takes-all: {covers: [anthropic.thinking.budget], max_tokens: 1024}

  # Some models cache no prefix under 4,096 tokens. The marker keeps an earlier run's entry out of it.
  - id: cache
    covers: [anthropic.cache]
    capability: usage
    apis: [messages]
    send:
      user: Name a colour.
      max_tokens: 16
      body:
        system:
          - type: text
            text: {$make: text, size: 20000, text: "{marker} ", of: "Answer in one word. "}
            cache_control: {type: ephemeral}
    expect:
      fields: {/usage/cache_creation_input_tokens: &cached {$is: {type: integer, minimum: 1024}}}
    then:
      - expect:
          fields: {/usage/cache_read_input_tokens: *cached, /usage/cache_creation_input_tokens: 0}

  - id: citations
    covers: [anthropic.citations]
    capability: options
    apis: [messages]
    send:
      user:
        - raw:
            type: document
            source: {type: text, media_type: text/plain, data: The grass is green. The sky is blue.}
            citations: {enabled: true}
        - What colour is the grass? Cite the document.
    operator: [{text: The grass is green.}]
    expect:
      fields:
        /content:
          $is:
            contains:
              required: [citations]
              properties:
                citations:
                  type: array
                  contains:
                    properties:
                      type: {const: char_location}
                      document_index: {const: 0}
                      start_char_index: {const: 0}
                      cited_text: {pattern: ^The grass is green}

  - id: pdf
    covers: [anthropic.pdf]
    capability: images
    apis: [messages]
    stream: false
    send:
      user:
        - raw: {type: document, source: {type: base64, media_type: application/pdf, data: *pdf}}
        - What colour is the grass?
      max_tokens: 16
