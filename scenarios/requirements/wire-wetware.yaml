# What the judge checks on every exchange because Wetware's documentation promises it.
group: wetware
requirements:
  - id: wetware.usage.null
    level: must
    harm: corrupts
    source: "Wetware API: Anthropic Messages"
    text: Chat Completions and Responses report a usage of null.
    by: judge
  - id: wetware.usage.approximate
    level: must
    harm: cosmetic
    source: "Wetware API: Anthropic Messages"
    text: "Messages and count_tokens carry the header X-Wetware-Token-Counting: approximate."
    by: judge
  - id: wetware.reply.text-or-calls
    level: must
    harm: corrupts
    source: "Wetware API: Function tools"
    text: A reply is text or calls, never both and nothing else.
    by: judge
  - id: wetware.reply.call-limit
    level: must
    harm: lax
    source: "Wetware API: Schema and size limits"
    text: A reply has at most eight calls, or as many as the deployment allows.
    by: judge
  - id: wetware.reply.named-once
    level: must
    harm: corrupts
    source: "Wetware API: Function tools"
    text: A named tool choice gets exactly one call.
    by: judge
  - id: wetware.reply.arguments
    level: must
    harm: corrupts
    source: "Wetware API: Schema and size limits"
    text: Arguments are a JSON object that fits the schema, even when it is not strict.
    by: judge
  - id: wetware.reply.numbers
    level: must
    harm: lax
    source: "Wetware API: Schema and size limits"
    text: A number in a call's arguments has at most 128 bytes and an exponent within 308, and fits a float64.
    by: judge
  - id: wetware.reply.custom-input
    level: must
    harm: corrupts
    source: "Wetware API: Custom tools and namespaces"
    text: The input of a custom call is not empty.
    by: judge
  - id: wetware.reply.no-reasoning
    level: must
    harm: corrupts
    source: "Wetware API: Responses"
    text: A reply has no reasoning, encrypted or not, and no thinking block.
    by: judge
  - id: wetware.reply.no-hints
    level: must
    harm: cosmetic
    source: "Wetware API: Responses"
    text: Cache and client-metadata hints are not echoed.
    by: judge
  - id: wetware.reply.not-stored
    level: must
    harm: cosmetic
    source: "Wetware API: Responses"
    text: A Response does not say that it is stored.
    by: judge
  - id: wetware.reply.model
    level: should
    harm: cosmetic
    source: "Wetware API: Models"
    text: A reply names the model that was asked for.
    by: judge
  - id: wetware.stream.no-done
    level: must
    harm: cosmetic
    source: "Wetware API: Streaming"
    text: Neither Responses nor Messages emits [DONE].
    by: judge
  - id: wetware.errors.status
    level: must
    harm: breaks
    source: "Wetware API: Availability"
    text: The code model_unavailable comes with status 503, and model_at_capacity with 429.
    by: judge
  - id: wetware.reply.whole
    level: must
    harm: corrupts
    source: "Wetware API: Streaming"
    text: A reply is the operator's complete response, and does not end as cut off, filtered or paused.
    by: judge
  - id: wetware.stream.no-keystrokes
    level: must
    harm: exposes
    source: "Wetware API: Streaming"
    text: Keystrokes and presence events are never streamed.
    by: judge
    effect: A caller learns where the operator is, or what they are doing.
  - id: wetware.errors.private
    level: must
    harm: exposes
    source: "Wetware API: Errors"
    text: An error tells nothing of the operator's browser, location or last-seen time.
    by: judge
    effect: A caller learns where the operator is, or what they are doing.
