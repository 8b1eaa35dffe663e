# Tools and images that scenarios in any file use by name.
tools:
  - name: double_integer
    description: Double a small integer in the caller application.
    strict: true
    parameters:
      type: object
      properties:
        value: {type: integer, minimum: -1000, maximum: 1000}
      required: [value]
      additionalProperties: false
  - name: get_weather
    description: Get the current weather in a city.
    parameters:
      type: object
      properties:
        city: {type: string, description: The name of the city.}
      required: [city]
  - name: get_time
    description: Get the current time.
    parameters: {type: object, properties: {}}
  - name: apply_patch
    description: Apply a patch to the caller's files.
    custom: true
    format: {type: text}

# Each is a red square of 32 by 32 pixels.
images:
  png:
    media_type: image/png
    data: iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKklEQVR42u3NMQEAAAQAMATRP5QwSvBtBZbTHZ8qngkEAoFAIBAIBIIrC9KAAVhVsgYjAAAAAElFTkSuQmCC
  jpeg:
    media_type: image/jpeg
    data: /9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAgGBgcGBQgHBwcJCQgKDBQNDAsLDBkSEw8UHRofHh0aHBwgJC4nICIsIxwcKDcpLDAxNDQ0Hyc5PTgyPC4zNDL/2wBDAQkJCQwLDBgNDRgyIRwhMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjIyMjL/wAARCAAgACADASIAAhEBAxEB/8QAFQABAQAAAAAAAAAAAAAAAAAAAAb/xAAUEAEAAAAAAAAAAAAAAAAAAAAA/8QAFgEBAQEAAAAAAAAAAAAAAAAAAAUH/8QAFBEBAAAAAAAAAAAAAAAAAAAAAP/aAAwDAQACEQMRAD8AlgENqgAAAAAD/9k=
