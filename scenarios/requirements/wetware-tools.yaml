# What Wetware's documentation says of function tools, their schemas and the size limits.
group: wetware
requirements:
  - id: wetware.tools.sample
    level: must
    harm: breaks
    source: "Wetware: Function tools"
    text: The documented two-round conversations work as written.
  - id: wetware.tools.malformed
    level: must
    harm: lax
    source: "Wetware: Function tools"
    text: A malformed definition is refused.
  - id: wetware.tools.doubtful
    level: assumed
    harm: lax
    source: "Wetware: Function tools"
    text: A definition with a repeated or odd name, or with parameters that are no object, is refused.
  - id: wetware.choice.values
    level: must
    harm: lax
    source: "Wetware: Function tools"
    text: A tool choice that the API does not define is refused.
  - id: wetware.choice.needs-tools
    level: should
    harm: lax
    source: "Wetware: Function tools"
    text: A request that requires a call and offers no tool is refused.
  - id: wetware.choice.none
    level: must
    harm: corrupts
    source: "Wetware: Function tools"
    text: Under the choice none, a submission with calls is rejected.
    effect: A tool is run although the caller forbade it.
  - id: wetware.choice.required
    level: must
    harm: corrupts
    source: "Wetware: Function tools"
    text: Under the choice required, a submission without a call is rejected.
    effect: The caller relies on a call that does not come, or gets another one.
  - id: wetware.choice.named
    level: must
    harm: corrupts
    source: "Wetware: Function tools"
    text: Under a named choice, only exactly one call to that function is accepted.
    effect: The caller relies on a call that does not come, or gets another one.
  - id: wetware.parallel.off
    level: must
    harm: corrupts
    source: "Wetware: Function tools"
    text: With parallel calls turned off, a submission with two calls is rejected.
    effect: An agent that runs one tool at a time gets several calls.
  - id: wetware.parallel.default
    level: must
    harm: breaks
    source: "Wetware: Function tools"
    text: Parallel calls are allowed unless turned off.
  - id: wetware.history.one-result
    level: must
    harm: lax
    source: "Wetware: Function tools"
    text: A call in the history with more than one result is refused.
  - id: wetware.history.doubtful
    level: should
    harm: lax
    source: "Wetware: Function tools"
    text: A history with a repeated call id, a result before its call or arguments that are no JSON object is refused.
  - id: wetware.history.no-reservation
    level: must
    harm: breaks
    source: "Wetware: Function tools"
    text: The request that brings results needs an operator and a slot like any other.

  - id: wetware.arguments.object
    level: must
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: Arguments that are not a JSON object are rejected.
  - id: wetware.arguments.schema
    level: must
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: Arguments that break the schema are rejected, even when it is not strict.
  - id: wetware.arguments.by-value
    level: should
    harm: corrupts
    source: "JSON Schema 2020-12: Validation"
    text: A number is checked by its exact value, so 1.0 is an integer and a large integer is not rounded.
  - id: wetware.arguments.decimal
    level: assumed
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: The keyword multipleOf uses exact decimal arithmetic.
  - id: wetware.submit.correctable
    level: must
    harm: breaks
    source: "Wetware: Schema and size limits"
    text: After a rejected submission, the request still waits for a correct one.
  - id: wetware.strict.default
    level: must
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: A function is not strict unless it says so, and its schema is never rewritten.
  - id: wetware.strict.rules
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: In a strict schema, each object forbids additional properties and requires all of its own.
  - id: wetware.strict.messages
    level: assumed
    harm: lax
    source: "Wetware: Schema and size limits"
    text: Messages has the same rules for strict.
  - id: wetware.schema.supported
    level: must
    harm: breaks
    source: "Wetware: Schema and size limits"
    text: Each supported keyword is accepted.
  - id: wetware.schema.type-list
    level: should
    harm: breaks
    source: "Wetware: Schema and size limits"
    text: A type may be a list of types.
  - id: wetware.schema.names
    level: must
    harm: breaks
    source: "Wetware: Schema and size limits"
    text: A keyword's name is harmless as a property's name or inside a value.
  - id: wetware.schema.dialect
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: The keyword $schema may name JSON Schema 2020-12 and nothing else.
  - id: wetware.schema.annotations
    level: must
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: A default and a boolean encrypted are accepted, and change no argument.
  - id: wetware.schema.rejected
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: References, composition, patterns, formats and external resources are refused at any depth.
  - id: wetware.schema.forms
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: The keyword additionalProperties takes only a boolean, items only a schema object, and encrypted only a boolean.
  - id: wetware.schema.other-keywords
    level: should
    harm: lax
    source: "Wetware: Schema and size limits"
    text: Any other keyword is refused.
  - id: wetware.limits.tools
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A request has at most 64 definitions, counted with namespaces flattened.
  - id: wetware.limits.calls
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A submission has at most 8 calls.
  - id: wetware.limits.description
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A description has at most 16 KiB.
  - id: wetware.limits.schema
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A schema has at most 16 KiB.
  - id: wetware.limits.depth
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A schema is at most 16 deep.
  - id: wetware.limits.nodes
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A schema has at most 256 nodes.
  - id: wetware.limits.counting
    level: assumed
    harm: cosmetic
    source: "Wetware: Schema and size limits"
    text: The root and each property or items schema is a node and a level; a schema is measured as compact JSON, a reply as UTF-8.
  - id: wetware.numbers.schema
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A number in a schema has at most 128 bytes and an exponent within 308, and fits a float64.
  - id: wetware.numbers.arguments
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A number in submitted arguments has at most 128 bytes and an exponent within 308, and fits a float64.
  - id: wetware.numbers.history
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A number in historical arguments has at most 128 bytes and an exponent within 308, and fits a float64.
  - id: wetware.limits.prompt
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A prompt over the deployment's limit is refused.
  - id: wetware.limits.reply
    level: must
    harm: lax
    source: "Wetware: Schema and size limits"
    text: A submission over the deployment's limit is rejected.
  - id: wetware.replay.call-ids
    level: must
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: Calls keep their ids when a request is replayed.
  - id: wetware.replay.key
    level: assumed
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: A request with the Idempotency-Key and body of an earlier one gets its reply, without the operator.
  - id: wetware.replay.conflict
    level: assumed
    harm: lax
    source: "Wetware: Schema and size limits"
    text: An Idempotency-Key that is used again with another body gets status 409.
  - id: wetware.replay.scope
    level: assumed
    harm: corrupts
    source: "Wetware: Schema and size limits"
    text: Only the same Idempotency-Key under the same API key is a replay.
    effect: A caller who asks again gets an old reply, or a refusal.
  - id: wetware.replay.private
    level: must
    harm: exposes
    source: "Wetware: Schema and size limits"
    text: The reply to one API key is never replayed to another.
    effect: One caller gets the reply to another caller's request.

  - id: wetware.limits.request
    level: must
    harm: lax
    source: "Wetware: Inline images"
    text: A request has at most 256 KiB, however it is sent, unless the deployment raised the limit.
  - id: wetware.limits.request.status
    level: assumed
    harm: cosmetic
    source: "Wetware: Inline images"
    text: A request that is too large gets status 413.
  - id: wetware.limits.request.chunked
    level: should
    harm: breaks
    source: "Wetware: Inline images"
    text: A request may be sent in chunks, with no stated length.
  - id: wetware.limits.request.gzip
    level: assumed
    harm: breaks
    source: "Wetware: Inline images"
    text: A request may be compressed with gzip.
  - id: wetware.limits.raised
    level: must
    harm: breaks
    source: "Wetware: Inline images"
    text: A deployment can raise its size limits, within bounds.
    unobservable: Only the deployment can change its own settings.
    test: tests/conformance/catalog/test_unobservable.py::test_raised_limits_hold_under_a_profile_that_states_them
