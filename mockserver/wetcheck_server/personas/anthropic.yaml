summary: Anthropic's native API.
extends: [base/vendor]
sources:
  traffic: {title: "Exchanges up to August 2026, recorded by pydantic-ai, RubyLLM and OpenLLMetry", how: read}
endpoints:
  chat: null
  messages: ai-client
  count_tokens: ai-client
  models: ai-client
  # Anthropic's SDKs add /v1 to ANTHROPIC_BASE_URL, and the Vercel AI SDK does not. One variable must serve both.
  bare_messages: ours
features:
  documents: ai-client
  hosted_tools: anthropic-sdk
  prompt_cache: ai-client
  strict_history: traffic
  thinking: ai-client
fields:
  messages:
    max_tokens: {minimum: 0, source: anthropic-sdk}
    thread:
      use: honour
      type: [object]
      fields: {type: {type: [string], required: true, values: [create, continue]}, previous_message_id: {type: [string]}}
      source: anthropic-sdk
    compaction: {use: honour, type: [object], excludes: context_management, source: anthropic-sdk}
    # These are about hosted tools, billing and replies that stop early, none of which there is here.
    container: &accepted {use: ignore, source: anthropic-sdk}
    mcp_servers: *accepted
    resumption: *accepted
    billing_policy: *accepted
    fallbacks: *accepted
    fallback_credit_token: *accepted
    server_timeout_minutes: *accepted
replies:
  message: {stop_details: null}
  message_usage: {service_tier: standard, inference_geo: not_available}
  tool_use: {caller: {type: direct}}
