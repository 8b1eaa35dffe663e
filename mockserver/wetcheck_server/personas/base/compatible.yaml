summary: A server that imitates OpenAI, and passes over in silence what it does not know.
extends: [base/vendor]
endpoints: {models: ai-client}
features: {unknown_fields: ai-client}
fields:
  chat:
    modalities: {use: ignore, only: null, source: ai-client}
    functions: {use: ignore, source: ai-client}
    function_call: {use: ignore, source: ai-client}
