# LiteLLM translating Chat Completions to Ollama's native API, which has no place for some fields.
extends: gateway
apis: [chat]
unsupported:
  field.n: &refused
    source: "LiteLLM 1.108.22: UnsupportedParamsError"
    basis: measured
    text: By design, it refuses a field that it does not translate for the upstream.
  field.logit_bias: *refused
  field.*logprobs: *refused
  accepts.hints: *refused
  accepts.sampling: *refused
  tools.parallel.off: *refused
