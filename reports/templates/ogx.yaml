# The least that serves Chat Completions, Responses and Messages. Responses needs the files, tool and vector APIs to exist.
version: 2
distro_name: wetcheck
apis: [inference, responses, messages, files, tool_runtime, vector_io]
providers:
  inference:
    - provider_id: upstream
      provider_type: remote::openai
      config: {base_url: "${env.UPSTREAM_URL}", api_key: "${env.UPSTREAM_KEY}", max_retries: 0}
  responses:
    - provider_id: builtin
      provider_type: inline::builtin
      config:
        persistence:
          responses: {table_name: responses, backend: sql_default}
  messages:
    - provider_id: builtin
      provider_type: inline::builtin
      config:
        kvstore: {namespace: message_batches, backend: kv_default}
  files:
    - provider_id: builtin
      provider_type: inline::localfs
      config:
        storage_dir: files
        metadata_store: {table_name: files, backend: sql_default}
  tool_runtime: []
  vector_io: []
registered_resources:
  models:
    - {model_id: chat, provider_id: upstream, model_type: llm}
server: {host: 127.0.0.1, insecure: true}
