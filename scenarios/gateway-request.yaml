# The request arrives with all that changes the answer or the bill, or is refused.
anchors:
  - &question {user: "What is the weather in Oslo?"}
  - &called {calls: [{id: call_1, name: get_weather, arguments: {city: Oslo}}]}
  - &cache {type: ephemeral}
  - &schema
    type: object
    properties: {colour: {type: string, enum: [red, blue], description: The colour.}}
    required: [colour]
    additionalProperties: false
  # No sorting of these names, by letter or by length, gives their order.
  - &ordered
    type: object
    properties:
      reasons: {type: string}
      answer:
        type: object
        properties: {value: {type: string}, at: {type: string}, unit: {type: string}}
        required: [value, at, unit]
        additionalProperties: false
      certainty: {type: string}
    required: [reasons, answer, certainty]
    additionalProperties: false
  - &png iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKklEQVR42u3NMQEAAAQAMATRP5QwSvBtBZbTHZ8qngkEAoFAIBAIBIIrC9KAAVhVsgYjAAAAAElFTkSuQmCC
  - &png-url data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKklEQVR42u3NMQEAAAQAMATRP5QwSvBtBZbTHZ8qngkEAoFAIBAIBIIrC9KAAVhVsgYjAAAAAElFTkSuQmCC
  - &pdf-url data:application/pdf;base64,JVBERi0xLjQKJSVFT0YK
  - &patch "*** Begin Patch\r\n-\tsay(\"é\\n\")\n+  {\"a\": 1.0}  \n\n"

scenarios:
  - id: plain
    covers: [gateway.request.nothing-added]
    send: {user: Say hello.}
    upstream: {text: Hello.}
    expect: {arrives: exactly}
    accept:
      conversation: {system: Be brief., history: [{user: One.}, {assistant: Two.}]}
      tools: {tools: [get_weather]}

  - id: settings
    covers: [gateway.request.settings]
    capability: options
    send: {user: Say hello., max_tokens: 1024}
    upstream: {text: Hello.}
    expect: {arrives: whole}
    accept:
      temperature: {body: {temperature: 0.35}}
      temperature-zero: {body: {temperature: 0}}
      temperature-above-one: {apis: [chat, responses], body: {temperature: 1.5}}
      top-p: {body: {top_p: 0.45}}
      temperature-and-top-p: {body: {temperature: 0.35, top_p: 0.45}}
      top-k: {apis: [messages], messages: {top_k: 17}}
      seed-zero: {apis: [chat], chat: {seed: 0}}
      large-seed: {apis: [chat], chat: {seed: 9007199254740993}}
      penalties: {apis: [chat], chat: {frequency_penalty: 0.25, presence_penalty: -0.5}}
      logit-bias: {apis: [chat], chat: {logit_bias: {"1734": -100, "42": 5}}}
      logprobs: {apis: [chat], chat: {logprobs: true, top_logprobs: 2}}
      stop-string: {apis: [chat], chat: {stop: "END OF TEXT"}}
      stop-list:
        apis: [chat, messages]
        chat: {stop: &stops ["\nUser:", " END", "###", "</a>"]}
        messages: {stop_sequences: *stops}
      token-limit: {capability: token-limits, max_tokens: 777}
      large-token-limit: {capability: token-limits, max_tokens: 32000}
      completion-limit: {capability: token-limits, apis: [chat], max_tokens: null, chat: {max_completion_tokens: 777}}
      effort:
        max_tokens: 32000  # room for a budget, if the upstream takes one
        chat: {reasoning_effort: high}
        responses: {reasoning: {effort: high}}
        messages: {output_config: {effort: low}}
      no-thinking:
        apis: [chat, messages]
        chat: {reasoning_effort: none}
        messages: {thinking: {type: disabled}}
      reasoning-summary:
        apis: [responses]
        responses: {reasoning: {effort: low, summary: detailed}, include: [reasoning.encrypted_content], store: false}
      thinking-budget:
        capability: thinking
        apis: [messages]
        max_tokens: 4096
        messages: {thinking: {type: enabled, budget_tokens: 3000}}
      adaptive-thinking: {capability: thinking, apis: [messages], max_tokens: 4096, messages: {thinking: {type: adaptive}}}
      verbosity: {apis: [chat, responses], chat: {verbosity: low}, responses: {text: {verbosity: low}}}
      service-tier: {chat: {service_tier: flex}, responses: {service_tier: flex}, messages: {service_tier: standard_only}}
      prompt-cache: {apis: [chat, responses], body: {prompt_cache_key: shop-7, prompt_cache_retention: 24h}}
      automatic-cache: {apis: [messages], messages: {cache_control: *cache, inference_geo: us}}
      web-search: {apis: [chat], chat: {web_search_options: {search_context_size: low}}}
      prediction: {apis: [chat], chat: {prediction: {type: content, content: Hello there.}}}
      truncation: {apis: [responses], responses: {truncation: auto, max_tool_calls: 3}}
      beta-features:
        apis: [messages]
        headers: {anthropic-beta: "context-1m-2025-08-07,context-management-2025-06-27"}
        messages: {context_management: {edits: [{type: clear_tool_uses_20250919}]}}
      output-schema:
        capability: structured-output
        chat: {response_format: {type: json_schema, json_schema: {name: paint, strict: true, schema: *schema}}}
        responses: {text: {format: {type: json_schema, name: paint, strict: true, schema: *schema}}}
        messages: {output_config: {format: {type: json_schema, schema: *schema}}}
        upstream: {text: '{"colour": "red"}'}
      output-key-order:
        covers: [gateway.request.key-order]
        capability: structured-output
        chat: {response_format: {type: json_schema, json_schema: {name: guess, strict: true, schema: *ordered}}}
        responses: {text: {format: {type: json_schema, name: guess, strict: true, schema: *ordered}}}
        messages: {output_config: {format: {type: json_schema, schema: *ordered}}}
        upstream: {text: '{"reasons": "A", "answer": {"value": "B", "at": "C", "unit": "D"}, "certainty": "E"}'}
        expect: {for: gateway.request.settings, arrives: whole}
      json-object:
        capability: structured-output
        apis: [chat, responses]
        user: Say hello in JSON.
        chat: {response_format: {type: json_object}}
        responses: {text: {format: {type: json_object}}}
        upstream: {text: '{"say": "hello"}'}
      with-tools: {tools: [get_weather], parallel_tool_calls: false, body: {temperature: 0.35}}
      any-call: {tools: [get_weather], tool_choice: required, parallel_tool_calls: false, upstream: &calls {text: "", <<: *called}}
      named-call: {tools: [get_time, get_weather], tool_choice: {name: get_weather}, upstream: *calls}
      sampling-extensions:
        covers: [gateway.request.extensions]
        apis: [chat]
        chat: {top_k: 17, min_p: 0.05, chat_template_kwargs: {enable_thinking: false}}

  - id: history
    covers: [gateway.request.history]
    send:
      max_tokens: 1024
      system: Be brief.
      history: [{user: [One., Two.]}, {assistant: [Three., Four.]}, {user: "Five, 北京 🙂."}]
    upstream: {text: Hello.}
    expect: {arrives: whole}
    accept:
      several-instructions: {system: null, history: [{system: Be polite.}, {system: [Be brief., Be kind.]}, {user: One.}]}
      later-instructions:
        apis: [chat, responses]
        history: [{developer: Be polite.}, {user: One.}, {assistant: Two.}, {system: Be kind.}, {user: Three.}]
      outer-whitespace: {system: "  Be brief.\n", history: [{user: "\tOne. "}, {assistant: " Two.\n"}, {user: "    Three.\n\n"}]}
      named-speaker: {apis: [chat], history: [{raw: {role: user, name: ada, content: One.}}, {user: Two.}]}
      prefill: {apis: [messages], history: [{user: One.}, {assistant: "The answer is"}]}
      long:
        capability: long-prompts
        history: [{user: Read on.}, {assistant: Yes.}, {user: {$make: text, size: 300000, of: "北京 and "}}]
      many-messages:
        capability: long-prompts
        history:
          [
            {user: First.}, &a {assistant: Go on.}, &u {user: More.},
            *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u,
            *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u, *a, *u,
          ]
      image-detail:
        capability: images
        apis: [chat]
        history: [{user: [Look., {raw: {type: image_url, image_url: {url: *png-url, detail: low}}}]}]
      input-image-detail:
        capability: images
        apis: [responses]
        history: [{user: [Look., {raw: {type: input_image, image_url: *png-url, detail: low}}]}]
      images: {capability: images, history: [{user: [Look., {image: png}, {image: jpeg}]}, {assistant: Red.}, {user: And?}]}
      file:
        apis: [chat]
        history: [{user: [Read., {raw: {type: file, file: {filename: a.pdf, file_data: *pdf-url}}}]}]
      input-file:
        apis: [responses]
        history: [{user: [Read., {raw: {type: input_file, filename: a.pdf, file_data: *pdf-url}}]}]
      document:
        apis: [messages]
        history:
          - user:
              - Read.
              - raw:
                  type: document
                  source: {type: base64, media_type: application/pdf, data: JVBERi0xLjQKJSVFT0YK}
                  title: Prices
                  citations: {enabled: true}
      cache-marks:
        apis: [messages]
        system: null
        tools: [{name: f, parameters: {type: object}, extra: {cache_control: {type: ephemeral, ttl: 1h}}}]
        messages: {system: [{type: text, text: Be brief., cache_control: {type: ephemeral, ttl: 1h}}]}
        history:
          - user: [One., {raw: {type: text, text: Two., cache_control: *cache}}]
          - calls: [{id: call_1, name: f, arguments: {}}]
          - raw: {role: user, content: [{type: tool_result, tool_use_id: call_1, content: Done., cache_control: *cache}]}
      redacted-thinking:
        capability: thinking
        apis: [messages]
        max_tokens: 4096
        messages: {thinking: {type: enabled, budget_tokens: 1024}}
        history:
          - user: One.
          - raw: {role: assistant, content: [{type: redacted_thinking, data: c2VhbGVkIHdvcmRz}, {type: text, text: Two.}]}
          - user: Three.
      encrypted-reasoning:
        capability: thinking
        apis: [responses]
        responses: {store: false}
        history:
          - user: One.
          - raw: {type: reasoning, id: rs_1, summary: [{type: summary_text, text: I count.}], encrypted_content: c2VhbGVk}
          - raw: {type: message, role: assistant, phase: final_answer, content: [{type: output_text, text: Two.}]}
          - user: Three.
      reasoning-content:
        covers: [gateway.request.extensions]
        capability: thinking
        apis: [chat]
        history: [{user: One.}, {raw: {role: assistant, content: Two., reasoning_content: I count.}}, {user: Three.}]

  - id: tools
    covers: [gateway.request.history]
    send:
      max_tokens: 1024
      tools: [get_weather, get_time]
      history:
        - *question
        - assistant: Let me look.
          calls:
            - {id: call_1, name: get_weather, arguments: {city: Oslo, note: "", all: [], at: null}}
            - {id: call_2, name: get_weather, arguments: {city: 北京}}
        - {result: '{"degrees": 18.0}', call_id: call_1}
        - {result: [Warm., Windy.], call_id: call_2}
        - {user: And tomorrow?}
    upstream: {text: Hello.}
    expect: {arrives: whole}
    accept:
      strict: {history: [*question], tools: [get_weather, double_integer]}
      key-order:
        covers: [gateway.request.key-order]
        history: [*question]
        tools: [{name: guess, parameters: *ordered}]
        expect: {for: gateway.request.history, arrives: whole}
      large-number:
        history:
          - *question
          - calls: [{id: call_1, name: get_weather, arguments: {city: Oslo, day: 9007199254740993}}]
          - {result: "18", call_id: call_1}
      rich-schema:
        history: [*question]
        tools:
          - name: find
            description: {$make: text, size: 1500, of: "Finds a thing. "}
            parameters:
              type: object
              properties:
                at: {type: string, format: date-time, default: now}
                code: {type: [string, "null"], pattern: "^[A-Z]+$", maxLength: 9}
                kind: {anyOf: [{const: a}, {$ref: "#/$defs/kind"}]}
                title: {type: array, items: {type: integer, exclusiveMinimum: 0}, minItems: 1}
              additionalProperties: false
              $defs: {kind: {enum: [1, 2], title: Kind}}
      failed-result:
        apis: [messages]
        history:
          - *question
          - *called
          - raw: {role: user, content: [{type: tool_result, tool_use_id: call_1, content: No such city., is_error: true}]}
      image-in-result:
        capability: images
        apis: [messages]
        history:
          - *question
          - *called
          - raw:
              role: user
              content:
                - type: tool_result
                  tool_use_id: call_1
                  content: [{type: text, text: A map.}, {type: image, source: {type: base64, media_type: image/png, data: *png}}]
      image-in-output:
        capability: images
        apis: [responses]
        history:
          - *question
          - *called
          - raw:
              type: function_call_output
              call_id: call_1
              output: [{type: input_text, text: A map.}, {type: input_image, image_url: *png-url}]
      # Written in the API's own words, since another API can only carry it inside a function's arguments.
      custom-call:
        apis: [responses]
        tools: null
        responses:
          tools: [{type: custom, name: apply_patch, format: {type: grammar, syntax: regex, definition: "(?s).+"}}]
        history:
          - user: Mend it.
          - raw: {type: custom_tool_call, call_id: call_1, name: apply_patch, input: *patch}
          - raw: {type: custom_tool_call_output, call_id: call_1, output: Applied.}
      custom-reply:
        apis: [responses]
        history: [{user: Mend it.}]
        tools: [apply_patch]
        upstream: {text: "", calls: [{name: apply_patch, input: *patch}]}
      namespace:
        apis: [responses]
        tools: null
        history: [*question]
        responses:
          tools: [{type: namespace, name: sky, description: The sky., tools: [{type: function, name: look, parameters: {type: object}}]}]
      examples:
        apis: [messages]
        history: [*question]
        tools: [{name: f, parameters: {type: object}, extra: {input_examples: [{city: Oslo}]}}]
      results-in-another-order:
        history:
          - *question
          - calls: [{id: call_1, name: get_weather, arguments: {city: Oslo}}, {id: call_2, name: get_weather, arguments: {city: Rome}}]
          - {result: Hot., call_id: call_2}
          - {result: Cold., call_id: call_1}
      hosted-tool:
        apis: [responses, messages]
        tools: null
        history: [*question]
        responses: {tools: [{type: web_search, search_context_size: low}]}
        messages: {tools: [{type: web_search_20250305, name: web_search, max_uses: 2}]}

  # The caller sends the thinking back as it got it, and the upstream checks its signature.
  - id: thinking
    covers: [gateway.reply.thinking]
    capability: thinking
    apis: [responses, messages]
    send:
      user: What is the weather in Oslo?
      tools: [get_weather]
      max_tokens: 4096
      responses: {reasoning: {effort: low, summary: auto}, include: [reasoning.encrypted_content], store: false}
      messages: {thinking: {type: enabled, budget_tokens: 1024}}
    upstream: {thinking: "I need the tool.\n", calls: [{name: get_weather, arguments: {city: Oslo}}]}
    then:
      - send: {results: ["18"]}
        upstream: {thinking: That is mild., text: It is 18 degrees.}
        expect: {for: gateway.request.history, arrives: whole}
      - send: {user: And tomorrow?}
        upstream: {text: The same.}
        expect: {for: gateway.request.history, arrives: whole}
