# The Wetware API. openapi.py adds each request's optional fields from the persona, and the error statuses.
openapi: 3.1.0
info:
  title: Wetware API
  version: "1"
  description: OpenAI- and Anthropic-compatible endpoints whose model is a human operator.
security: [{bearer: []}]
paths:
  /v1/models:
    get:
      operationId: listModels
      responses:
        "200":
          description: The models that the key sees.
          content:
            application/json:
              schema:
                type: object
                required: [object, data]
                properties:
                  object: {const: list}
                  data: {type: array, items: {$ref: "#/components/schemas/Model"}}
  /v1/models/{model}:
    get:
      operationId: retrieveModel
      parameters: [{name: model, in: path, required: true, schema: &model {$ref: "#/components/schemas/ModelName"}}]
      responses:
        "200":
          description: One model.
          content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
  /v1/chat/completions:
    post:
      operationId: createChatCompletion
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ChatRequest"}}}
      responses:
        "200":
          description: The operator's reply. A stream is chunks followed by [DONE].
          content:
            application/json: {schema: {$ref: "#/components/schemas/ChatCompletion"}}
            text/event-stream: {}
  /v1/responses:
    post:
      operationId: createResponse
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ResponsesRequest"}}}
      responses:
        "200":
          description: The operator's reply. A stream is named events that end with response.completed.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Response"}}
            text/event-stream: {}
  /v1/messages:
    post:
      operationId: createMessage
      security: &either_credential [{bearer: []}, {apiKey: []}]
      parameters: &version
        - {name: anthropic-version, in: header, required: true, schema: {type: string, enum: ["2023-06-01"]}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MessagesRequest"}}}
      responses:
        "200":
          description: The operator's reply. A stream is named events that end with message_stop.
          headers: &approximate
            X-Wetware-Token-Counting: {required: true, schema: {type: string, enum: [approximate]}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Message"}}
            text/event-stream: {}
  /v1/messages/count_tokens:
    post:
      operationId: countTokens
      security: *either_credential
      parameters: *version
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CountTokensRequest"}}}
      responses:
        "200":
          description: An estimate from the size in bytes. No operator is asked.
          headers: *approximate
          content:
            application/json:
              schema: {type: object, required: [input_tokens], properties: {input_tokens: &count {type: integer, minimum: 0}}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    apiKey: {type: apiKey, in: header, name: x-api-key}
  schemas:
    ModelName: {type: string}
    Model:
      type: object
      required: [id, object, created, owned_by]
      properties: {id: &id {type: string, minLength: 1}, object: {const: model}, created: *count, owned_by: &text {type: string}}
    OpenAIError:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [message, type, param, code]
          properties: {message: *id, type: *id, param: &text_or_null {type: [string, "null"]}, code: *text_or_null}
    AnthropicError:
      type: object
      required: [type, error]
      properties:
        type: {const: error}
        error: {type: object, required: [type, message], properties: {type: *id, message: *id}}

    ToolName: {type: string, pattern: "^[A-Za-z0-9_-]{1,64}$"}
    Parameters:
      description: An object schema in Wetware's subset of JSON Schema 2020-12.
      type: object
      required: [type]
      properties:
        type: {const: object}
        properties:
          type: object
          additionalProperties:
            type: object
            properties:
              type: {enum: [object, array, string, number, integer, boolean, "null"]}
              description: *text
              enum: {type: array, minItems: 1}
              minimum: &number {type: number}
              maximum: *number
              minLength: *count
              maxLength: *count
        required: {type: array, items: *text, uniqueItems: true}
        additionalProperties: &flag {type: boolean}
    TextPart: {type: object, required: [type, text], properties: {type: {const: text}, text: *text}}
    ImageUrl: {type: string, pattern: "^data:image/(png|jpeg);base64,"}

    ChatCall:
      type: object
      required: [id, type, function]
      properties:
        id: *id
        type: {const: function}
        function: {type: object, required: [name, arguments], properties: {name: *id, arguments: *text}}
    ChatRequest:
      type: object
      required: [model, messages]
      properties:
        model: *model
        messages:
          type: array
          minItems: 1
          items:
            type: object
            required: [role]
            properties:
              role: {enum: [system, developer, user, assistant, tool]}
              content:
                type: [string, array, "null"]
                items:
                  anyOf:
                    - &text_part {$ref: "#/components/schemas/TextPart"}
                    - type: object
                      required: [type, image_url]
                      properties:
                        type: {const: image_url}
                        image_url: {type: object, required: [url], properties: {url: &image_url {$ref: "#/components/schemas/ImageUrl"}}}
              tool_calls: {type: array, items: &chat_call {$ref: "#/components/schemas/ChatCall"}}
              tool_call_id: *text
        tools:
          type: array
          maxItems: 64
          items:
            type: object
            required: [type, function]
            properties:
              type: {const: function}
              function:
                type: object
                required: [name]
                properties:
                  name: &name {$ref: "#/components/schemas/ToolName"}
                  description: *text
                  parameters: &parameters {$ref: "#/components/schemas/Parameters"}
                  strict: *flag
        tool_choice:
          anyOf:
            - &choice_word {enum: [auto, none, required]}
            - type: object
              required: [type, function]
              properties: {type: {const: function}, function: {type: object, required: [name], properties: {name: *name}}}
    ChatCompletion:
      type: object
      required: [id, object, created, model, choices, usage]
      properties:
        id: *id
        object: {const: chat.completion}
        created: *count
        model: *id
        usage: &nothing {type: "null"}
        choices:
          type: array
          minItems: 1
          maxItems: 1
          items:
            type: object
            required: [index, message, finish_reason]
            properties:
              index: {const: 0}
              finish_reason: {enum: [stop, tool_calls]}
              message:
                type: object
                required: [role]
                properties:
                  role: {const: assistant}
                  content: *text_or_null
                  tool_calls: {type: [array, "null"], maxItems: 8, items: *chat_call}

    ResponsesTool:
      anyOf:
        - type: object
          required: [type, name]
          properties: {type: {const: function}, name: *name, description: *text, parameters: *parameters, strict: *flag}
        - type: object
          required: [type, name]
          properties:
            type: {const: custom}
            name: *name
            description: *text
            format:
              type: object
              required: [type]
              properties: {type: {enum: [text, grammar]}, syntax: {enum: [lark, regex]}, definition: *id}
    ResponsesTools:
      type: array
      maxItems: 64
      items:
        anyOf:
          - &responses_tool {$ref: "#/components/schemas/ResponsesTool"}
          - type: object
            required: [type, name, tools]
            properties:
              type: {const: namespace}
              name: *name
              description: *text
              tools: {type: array, minItems: 1, items: *responses_tool}
    ResponsesContent:
      type: [string, array]
      items:
        anyOf:
          - {type: object, required: [type, text], properties: {type: {enum: [input_text, output_text]}, text: *text}}
          - {type: object, required: [type, image_url], properties: {type: {const: input_image}, image_url: *image_url}}
    ResponsesCall:
      anyOf:
        - type: object
          required: [type, call_id, name, arguments]
          properties: {type: {const: function_call}, call_id: *id, name: *id, namespace: *text_or_null, arguments: *text}
        - type: object
          required: [type, call_id, name, input]
          properties: {type: {const: custom_tool_call}, call_id: *id, name: *id, namespace: *text_or_null, input: *id}
    ResponsesRequest:
      type: object
      required: [model, input]
      properties:
        model: *model
        input:
          type: [string, array]
          minLength: 1
          minItems: 1
          items:
            anyOf:
              - type: object
                required: [role, content]
                properties:
                  type: {const: message}
                  role: {enum: [system, developer, user, assistant]}
                  content: &content {$ref: "#/components/schemas/ResponsesContent"}
              - &responses_call {$ref: "#/components/schemas/ResponsesCall"}
              - type: object
                required: [type, call_id, output]
                properties: {type: {enum: [function_call_output, custom_tool_call_output]}, call_id: *id, output: *content}
              - type: object
                required: [type, role, tools]
                properties:
                  type: {const: additional_tools}
                  role: {const: developer}
                  tools: &responses_tools {$ref: "#/components/schemas/ResponsesTools"}
        tools: *responses_tools
        tool_choice:
          anyOf:
            - *choice_word
            - {type: object, required: [type, name], properties: {type: {enum: [function, custom]}, name: *name}}
    Response:
      type: object
      required: [id, object, created_at, status, model, output, parallel_tool_calls, tool_choice, tools, usage]
      properties:
        id: *id
        object: {const: response}
        created_at: *number
        status: {const: completed}
        model: *id
        error: *nothing
        store: {const: false}
        instructions: *text_or_null
        parallel_tool_calls: *flag
        tool_choice: {type: [string, object]}
        tools: {type: array, items: {type: object, required: [type, name]}}
        usage: *nothing
        output:
          type: array
          minItems: 1
          maxItems: 8
          items:
            anyOf:
              - *responses_call
              - type: object
                required: [type, id, role, status, content]
                properties:
                  type: {const: message}
                  id: *id
                  role: {const: assistant}
                  status: {const: completed}
                  content:
                    type: array
                    items:
                      type: object
                      required: [type, text, annotations]
                      properties: {type: {const: output_text}, text: *text, annotations: {type: array}}

    ToolUse:
      type: object
      required: [type, id, name, input]
      properties: {type: {const: tool_use}, id: *id, name: *id, input: {type: object}}
    ImageBlock:
      type: object
      required: [type, source]
      properties:
        type: {const: image}
        source:
          type: object
          required: [type, media_type, data]
          properties: {type: {const: base64}, media_type: {enum: [image/png, image/jpeg]}, data: *text}
    CountTokensRequest:
      type: object
      required: [model, messages]
      properties: &prompt
        model: *model
        system: {type: [string, array], items: *text_part}
        messages:
          type: array
          minItems: 1
          items:
            type: object
            required: [role, content]
            properties:
              role: {enum: [user, assistant, system]}
              content:
                type: [string, array]
                items:
                  anyOf:
                    - *text_part
                    - &image_block {$ref: "#/components/schemas/ImageBlock"}
                    - &tool_use {$ref: "#/components/schemas/ToolUse"}
                    - type: object
                      required: [type, tool_use_id]
                      properties:
                        type: {const: tool_result}
                        tool_use_id: *id
                        is_error: *flag
                        content: {type: [string, array], items: {anyOf: [*text_part, *image_block]}}
        tools:
          type: array
          maxItems: 64
          items:
            type: object
            required: [name, input_schema]
            properties: {name: *name, description: *text, input_schema: *parameters, strict: *flag}
    MessagesRequest:
      type: object
      required: [model, messages, max_tokens]
      properties: {<<: *prompt}
    Message:
      type: object
      required: [id, type, role, model, content, stop_reason, usage]
      properties:
        id: *id
        type: {const: message}
        role: {const: assistant}
        model: *id
        content: {type: array, minItems: 1, maxItems: 8, items: {anyOf: [*text_part, *tool_use]}}
        stop_reason: {enum: [end_turn, tool_use]}
        stop_sequence: *nothing
        usage: {type: object, required: [input_tokens, output_tokens], properties: {input_tokens: *count, output_tokens: *count}}
