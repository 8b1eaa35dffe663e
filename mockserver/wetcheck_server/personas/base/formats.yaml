# The optional fields of each wire format, in the order in which they are checked. A persona lists its departures.
# A field without a `source` comes from its format's document.
summary: The wire formats as their vendors define them.
sources:
  openai-openapi: {title: "OpenAI's OpenAPI document of 2026-08-21, and the request types of its Python SDK 3.77.0", how: read}
  anthropic-sdk: {title: "The request types of Anthropic's Python SDK 2.25.0", how: read}
  ollama-openapi: {title: "Ollama's OpenAPI document of 2026-08-21", how: read}
  ai-client: {title: "The ai_client documentation, Portability and Not covered", how: read}
  ours: {title: "No source says; this is our choice", how: read}
fields:
  chat:
    audio:
      type: [object]
      use: ignore
      fields: {format: {type: [string], values: [mp3, opus, aac, flac, wav, pcm16]}}
    modalities: {type: [array], each: {type: [string], values: [text, audio]}, only: [[text]]}
    frequency_penalty: {type: [number], minimum: -2, maximum: 2}
    presence_penalty: {type: [number], minimum: -2, maximum: 2}
    temperature: &temperature {type: [number], minimum: 0, maximum: 2}
    top_p: &top_p {type: [number], minimum: 0, maximum: 1}
    max_tokens: {type: [integer], minimum: 1}
    max_completion_tokens: {type: [integer], minimum: 1}
    n: {type: [integer], minimum: 1, maximum: 128}
    seed: {type: [integer]}
    stop: {type: [string, array], each: {type: [string]}, most: 4}
    logprobs: &flag {type: [boolean]}
    top_logprobs: &top_logprobs {type: [integer], minimum: 0, maximum: 20}
    logit_bias: {type: [object], each: {type: [number], minimum: -100, maximum: 100, late_range: true}}
    stream: *flag
    stream_options: {type: [object], fields: {include_usage: *flag}}
    parallel_tool_calls: *flag
    store: *flag
    metadata: &metadata {type: [object], most: 16, longest_key: 64, each: {type: [string], longest: 512}}
    tool_choice: {type: [string, object]}
    response_format:
      type: [object]
      fields:
        type: &format {type: [string], required: true, values: [text, json_object, json_schema]}
        json_schema:
          type: [object]
          fields: {name: {type: [string], required: true}, schema: {type: [object]}, strict: *flag}
    reasoning_effort: &effort {type: [string], values: [none, minimal, low, medium, high, xhigh, max]}
    verbosity: &verbosity {type: [string], values: [low, medium, high], use: ignore}
    service_tier: &tier {type: [string], values: [auto, default, flex, scale, priority, fast, ultrafast], use: ignore}
    user: &text_hint {type: [string], use: hint}
    safety_identifier: *text_hint
    prompt_cache_key: *text_hint
    prompt_cache_retention: *text_hint
    prompt_cache_options: &object_hint {type: [object], use: hint}
    prediction: &ignored_object {type: [object], use: ignore}
    moderation: *ignored_object
    web_search_options: *ignored_object
    functions: &refused {use: refuse}
    function_call: *refused
  responses:
    instructions: {type: [string]}
    temperature: *temperature
    top_p: *top_p
    top_logprobs: *top_logprobs
    max_output_tokens: {type: [integer], minimum: 1}
    max_tool_calls: {type: [integer], use: ignore}
    stream: *flag
    stream_options: *ignored_object
    store: *flag
    background: {type: [boolean], only: [false]}
    previous_response_id: *refused
    conversation: *refused
    prompt: *refused
    tool_choice: {type: [string, object]}
    parallel_tool_calls: *flag
    text:
      type: [object]
      fields:
        verbosity: *verbosity
        format: {type: [object], fields: {type: *format, schema: {type: [object]}, strict: *flag}}
    reasoning: {type: [object], fields: {effort: *effort, summary: {type: [string]}}}
    include: {type: [array], each: {type: [string]}, use: ignore}
    truncation: {type: [string], values: [auto, disabled], use: ignore}
    service_tier: *tier
    metadata: *metadata
    client_metadata: *object_hint
    user: *text_hint
    safety_identifier: *text_hint
    prompt_cache_key: *text_hint
    prompt_cache_retention: *text_hint
    prompt_cache_options: *object_hint
    context_management: {type: [array], use: ignore}
    access_programs: *ignored_object
    background_options: *ignored_object
    image: *ignored_object
    storage_routing: *ignored_object
    moderation: *ignored_object
  messages:
    max_tokens: {type: [integer], minimum: 1}
    temperature: *top_p
    top_p: *top_p
    top_k: {type: [integer], minimum: 0}
    stop_sequences: {type: [array], each: {type: [string]}, most: 8192}
    stream: *flag
    tool_choice:
      type: [object]
      fields:
        type: {type: [string], required: true, values: [auto, any, tool, none]}
        name: {type: [string]}
        disable_parallel_tool_use: *flag
    thinking:
      type: [object]
      fields:
        type: {type: [string], required: true, values: [enabled, adaptive, between_tools, disabled]}
        budget_tokens: {type: [integer], minimum: 1024}
    output_config:
      type: [object]
      fields:
        effort: {type: [string], values: [low, medium, high, xhigh, max]}
        format: &schema_format
          type: [object]
          fields:
            type: {type: [string], required: true, values: [json_schema]}
            schema: {type: [object], required: true}
    output_format: *schema_format
    metadata: *object_hint
    cache_control: *object_hint
    service_tier: {type: [string], values: [auto, standard_only], use: ignore}
    inference_geo: *text_hint
    speed: *text_hint
    diagnostics: *object_hint
    context_management: *ignored_object
    container: *refused
    mcp_servers: *refused
    thread: *refused
    compaction: *refused
    resumption: *refused
  completions:
    frequency_penalty: &penalty {type: [number], minimum: -2, maximum: 2}
    presence_penalty: *penalty
    temperature: *temperature
    top_p: *top_p
    max_tokens: {type: [integer], minimum: 0}
    n: {type: [integer], minimum: 1, maximum: 128}
    best_of: {type: [integer], minimum: 0, maximum: 20}
    seed: {type: [integer]}
    stop: {type: [string, array], each: {type: [string]}, most: 4}
    logprobs: {type: [integer], minimum: 0, maximum: 20}
    logit_bias: {type: [object], each: {type: [number], minimum: -100, maximum: 100}}
    echo: *flag
    suffix: {type: [string]}
    stream: *flag
    stream_options: {type: [object], fields: {include_usage: *flag}}
    user: *text_hint
  embeddings:
    dimensions: {type: [integer], minimum: 1, maximum: 3072}
    encoding_format: {type: [string], values: [float, base64]}
    user: *text_hint
  ollama:
    stream: *flag
    format: {type: [string, object]}
    think: {type: [boolean, string]}
    keep_alive: {type: [string, number], longest: 100}
    options:
      type: [object]
      fields:
        num_ctx: {type: [integer]}
        num_predict: {type: [integer]}
        stop: {type: [array], each: {type: [string]}, most: 8192}
