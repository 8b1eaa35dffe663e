# What the judge checks on Ollama's native API.
group: wire
requirements:
  - id: ollama.shape
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: A reply or line has the documented fields and types.
    by: judge
    effect: A client that reads this field, or parses the reply into types, may fail.
  - id: ollama.shape.strict
    level: should
    harm: cosmetic
    harm_at: {breaks: ["*eval_count"]}
    source: "Ollama API reference"
    text: A reply also has the counts, details and version format that clients rely on.
    by: judge
    effect: Only a client that validates every field of the reply notices.
  - id: ollama.stream.lines
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: A stream is one JSON object on each line.
    by: judge
  - id: ollama.stream.constant
    level: should
    harm: cosmetic
    source: "Ollama API reference"
    text: All lines of a stream name one model.
    by: judge
  - id: ollama.done
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: The last object of a reply, and no other, is marked done; a transfer ends with success or an error.
    by: judge
    effect: A client cannot tell a finished stream from a broken one, and may wait or fail.
