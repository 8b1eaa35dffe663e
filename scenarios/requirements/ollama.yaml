# Ollama's native API.
group: ollama
requirements:
  - id: endpoint.ollama
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/version gives the server's version.
  - id: ollama.chat
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/chat answers a user's message with text and token counts.
  - id: ollama.chat.streams
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/chat streams unless told not to.
  - id: ollama.chat.tools
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/chat accepts tools, and a call and its result as history.
  - id: ollama.chat.format
    level: must
    harm: corrupts
    source: "Ollama API reference"
    text: With a schema as format, the reply fits it.
  - id: ollama.chat.think
    level: must
    harm: corrupts
    source: "Ollama API reference"
    text: A model that accepts think gives its thinking apart from its reply.
  - id: ollama.num_predict
    level: must
    harm: corrupts
    source: "Ollama API reference"
    text: The option num_predict cuts a long reply off, and the reply says so.
  - id: ollama.num_ctx
    level: must
    harm: corrupts
    source: "Ollama API reference"
    text: The option num_ctx sets the context length that /api/ps shows.
  - id: ollama.keep_alive
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: A chat with no messages loads a model, or unloads it if keep_alive is 0.
  - id: ollama.tags
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/tags lists the models that the server has.
  - id: ollama.show
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/show gives a model's details and capabilities.
  - id: ollama.copy
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/copy gives a model a second name.
  - id: ollama.delete
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/delete removes a name.
  - id: ollama.pull
    level: must
    harm: breaks
    source: "Ollama API reference"
    text: /api/pull reports its progress and ends with success.
  - id: ollama.unknown-model
    level: must
    harm: cosmetic
    source: "Ollama API reference"
    text: A request about a model that does not exist gets status 404.
  - id: ollama.malformed
    level: must
    harm: cosmetic
    source: "Ollama API reference"
    text: A body that is not JSON gets status 400.
