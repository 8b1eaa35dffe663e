# `png` and `padded` are the shared image's data, the second with zeros in place of base64's padding.
anchors:
  - &padded iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKklEQVR42u3NMQEAAAQAMATRP5QwSvBtBZbTHZ8qngkEAoFAIBAIBIIrC9KAAVhVsgYjAAAAAElFTkSuQmCC
  - &png iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKklEQVR42u3NMQEAAAQAMATRP5QwSvBtBZbTHZ8qngkEAoFAIBAIBIIrC9KAAVhVsgYjAAAAAElFTkSuQmCC
  - &gif R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7
  - &webp UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==
  - &pdf-url data:application/pdf;base64,JVBERi0xLjQg
  - &svg PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSIxIiBoZWlnaHQ9IjEiLz4=
  - &question {user: "What is on the screen?"}
  - &called {calls: [{id: call_1, name: view_screen, arguments: {}}]}
  - &viewer [{name: view_screen, parameters: {type: object}}]
  - &invalid {for: status.invalid, status: 400}

scenarios:
  - id: inline
    covers: [wetware.images.inline]
    elsewhere: images.input
    capability: images
    stream: false
    send: {user: [Describe this., {image: {media_type: image/png, data: *png}}]}
    expect:
      seen: {/messages/0/images: [{media_type: image/png, data: *png}]}
    accept:
      jpeg:
        user: [Describe this., {image: jpeg}]
        expect:
          seen: {/messages/0/images/0/media_type: image/jpeg}
      two:
        user: [Compare these., {image: jpeg}, {image: png}]
        expect:
          seen: {/messages/0/images/0/media_type: image/jpeg, /messages/0/images/1/media_type: image/png}

  - id: in-a-result
    covers: [wetware.images.results]
    elsewhere: images.results
    capability: images
    apis: [responses, messages]
    stream: false
    send:
      tools: *viewer
      history: [*question, *called, {result: [The screen., {image: png}], call_id: call_1}]
    expect:
      seen: {/messages/2/role: tool, /messages/2/images/0/media_type: image/png}
    accept:
      on-chat: {covers: [wetware.images.results.chat], apis: [chat]}
    refuse:
      svg:
        covers: [wetware.images.unsupported]
        history: [*question, *called, {result: [{image: {media_type: image/svg+xml, data: *svg}}], call_id: call_1}]
      remote:
        covers: [wetware.images.remote]
        history: [*question, *called, {result: [{image: {url: "https://wetcheck.invalid/a.png"}}], call_id: call_1}]
    refusal: *invalid

  - id: unsupported
    covers: [wetware.images.unsupported]
    capability: images
    stream: false
    send: {user: [Describe this., {image: png}]}
    refuse:
      svg: {user: [Describe this., {image: {media_type: image/svg+xml, data: *svg}}]}
      pdf-as-an-image: {user: [Describe this., {image: {media_type: application/pdf, data: &pdf JVBERi0xLjQg}}]}
      pdf-file:
        apis: [chat]
        user: [Read this., {raw: {type: file, file: {filename: a.pdf, file_data: *pdf-url}}}]
      pdf-input-file:
        apis: [responses]
        user: [Read this., {raw: {type: input_file, filename: a.pdf, file_data: *pdf-url}}]
      pdf-document:
        apis: [messages]
        user: [Read this., {raw: {type: document, source: {type: base64, media_type: application/pdf, data: *pdf}}}]
      audio:
        apis: [chat, responses]
        user: [Listen., {raw: {type: input_audio, input_audio: {format: wav, data: UklGRgAAAABXQVZF}}}]
      audio-output: {apis: [chat], chat: {modalities: [text, audio], audio: {voice: alloy, format: wav}}}
      image-output: {apis: [responses], responses: {tools: [{type: image_generation}]}}
    refusal: *invalid

  - id: mislabelled
    covers: [wetware.images.checked]
    capability: images
    stream: false
    send: {user: [Describe this., {image: png}]}
    refuse:
      svg-as-png: {user: [Describe this., {image: {media_type: image/png, data: *svg}}]}
      png-as-jpeg: {user: [Describe this., {image: {media_type: image/jpeg, data: *png}}]}
      not-base64: {user: [Describe this., {image: {media_type: image/png, data: "iVBORw0KGgo!!! ???"}}]}
      empty: {user: [Describe this., {image: {media_type: image/png, data: ""}}]}
      webp: {user: [Describe this., {image: {media_type: image/webp, data: *webp}}]}
      gif: {user: [Describe this., {image: {media_type: image/gif, data: *gif}}]}
    refusal: *invalid

  # The name cannot resolve, so a target that does fetch reaches nobody.
  - id: remote
    covers: [wetware.images.remote]
    capability: images
    stream: false
    send: {user: [Describe this., {image: png}]}
    refuse:
      url: {user: [Describe this., {image: {url: "https://wetcheck.invalid/a.png"}}]}
    refusal: *invalid

  # Zeros after the end of a PNG. Decoded, the large one would be a quarter under the limit.
  - id: size
    covers: [wetware.images.size]
    capability: images
    stream: false
    send: {user: [Describe this., {image: png}]}
    accept:
      screenshot:
        covers: [wetware.forms.usual]
        user: [Describe this., {image: {data: {$make: text, size: 100000, text: *padded, of: A}}}]
    refuse:
      in-base64: {user: [Describe this., {image: {data: {$make: text, size: request_bytes, text: *padded, of: A}}}]}
    refusal: {for: wetware.limits.request.status, status: 413}
