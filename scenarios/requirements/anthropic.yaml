# What only Anthropic's own API promises.
group: anthropic
requirements:
  - id: anthropic.x-api-key
    level: must
    harm: breaks
    source: "Anthropic API reference: Messages"
    text: The key may be sent in the header x-api-key.
  - id: anthropic.version
    level: must
    harm: lax
    source: "Anthropic API reference: Messages"
    text: A request without anthropic-version is refused.
  - id: anthropic.thinking
    level: must
    harm: breaks
    source: "Anthropic API reference: Messages"
    text: With thinking enabled, a signed thinking block comes first, and is accepted back as history.
  - id: anthropic.thinking.budget
    level: must
    harm: lax
    source: "Anthropic API reference: Messages"
    text: A thinking budget below 1,024 tokens, or not below max_tokens, is refused.
  - id: anthropic.cache
    level: must
    harm: corrupts
    source: "Anthropic API reference: Messages"
    text: A marked prefix is counted as written to the cache, and then as read from it.
  - id: anthropic.citations
    level: must
    harm: breaks
    source: "Anthropic API reference: Messages"
    text: With citations enabled, a passage that draws on a document says where in it.
  - id: anthropic.pdf
    level: must
    harm: breaks
    source: "Anthropic API reference: Messages"
    text: A PDF is accepted as a document block.
