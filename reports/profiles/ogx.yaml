extends: gateway
apis: [chat, responses, messages, count_tokens, models]
unsupported:
  auth.*: {source: OGX 1.5.0, basis: measured, text: It checks no key unless server.auth is configured.}
