# What Wetware's documentation says of Responses, custom tools and namespaces.
group: wetware
requirements:
  - id: wetware.responses.instructions
    level: must
    harm: corrupts
    source: "Wetware: Responses"
    text: The operator sees the instructions as a leading developer message.
  - id: wetware.responses.store
    level: must
    harm: lax
    source: "Wetware: Responses"
    text: The store field may be false or left out, and true is refused.
  - id: wetware.responses.previous
    level: must
    harm: corrupts
    source: "Wetware: Responses"
    text: A previous_response_id is refused.
    effect: The model answers without the earlier conversation, and nothing says so.
  - id: wetware.responses.retrieval
    level: must
    harm: lax
    source: "Wetware: Responses"
    text: A response cannot be retrieved.
  - id: wetware.responses.stateless
    level: should
    harm: corrupts
    source: "Wetware: Responses"
    text: Other references to stored state are refused.
  - id: wetware.responses.background
    level: must
    harm: lax
    source: "Wetware: Responses"
    text: Background execution is refused.
  - id: wetware.responses.hosted-tools
    level: must
    harm: lax
    source: "Wetware: Responses"
    text: Cloud-hosted tools are refused.
  - id: wetware.responses.reasoning-history
    level: must
    harm: lax
    source: "Wetware: Responses"
    text: Opaque reasoning in the history is refused.
  - id: wetware.responses.hints
    level: must
    harm: breaks
    source: "Wetware: Responses"
    text: Cache and client-metadata hints are accepted and discarded.
  - id: wetware.responses.hints.bounded
    level: assumed
    harm: lax
    source: "Wetware: Responses"
    text: A hint of 128 KiB is refused.
  - id: wetware.responses.effort
    level: must
    harm: corrupts
    source: "Wetware: Responses"
    text: The reasoning effort is shown to the operator.
  - id: wetware.responses.include
    level: must
    harm: cosmetic
    source: "Wetware: Responses"
    text: Encrypted reasoning may be asked for, and none comes.
  - id: wetware.responses.coding-agent
    level: assumed
    harm: breaks
    source: "Wetware: Responses"
    text: A coding agent's request within the subset is accepted.
  - id: wetware.output.json-object
    level: must
    harm: corrupts
    source: "Wetware: Responses"
    text: With the format json_object, the operator can submit only a JSON object.
  - id: wetware.output.json-object.chat
    level: assumed
    harm: corrupts
    source: "Wetware: Responses"
    text: Chat Completions offers json_object too.
  - id: wetware.output.json-schema
    level: must
    harm: lax
    source: "Wetware: Responses"
    text: JSON Schema for text output is refused.

  - id: wetware.custom.call
    level: must
    harm: breaks
    source: "Wetware: Custom tools and namespaces"
    text: A custom tool is called with text, and its output is accepted as history.
  - id: wetware.custom.exact
    level: must
    harm: corrupts
    source: "Wetware: Custom tools and namespaces"
    text: The input of a custom call arrives exactly, whitespace included.
  - id: wetware.custom.nonempty
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: A custom call with no text is rejected.
  - id: wetware.custom.history
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: Each custom call in the history needs exactly one output.
  - id: wetware.custom.history.kind
    level: should
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: A function's output does not answer a custom call, nor the reverse.
  - id: wetware.custom.choice
    level: should
    harm: corrupts
    source: "Wetware: Custom tools and namespaces"
    text: A named tool choice may name a top-level custom tool.
  - id: wetware.custom.not-on-chat
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: Chat Completions refuses any tool but a function.
  - id: wetware.grammar.accepted
    level: must
    harm: breaks
    source: "Wetware: Custom tools and namespaces"
    text: A custom tool may have a Lark or regex grammar, which the operator sees.
  - id: wetware.grammar.not-run
    level: must
    harm: breaks
    source: "Wetware: Custom tools and namespaces"
    text: A grammar is not executed, and the input is not checked against it.
  - id: wetware.grammar.syntax
    level: should
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: A format other than text or a Lark or regex grammar is refused.
  - id: wetware.grammar.size
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: A grammar has at most 16 KiB.
  - id: wetware.namespace.call
    level: must
    harm: corrupts
    source: "Wetware: Custom tools and namespaces"
    text: A call to a tool in a namespace has the namespace and the leaf name apart.
  - id: wetware.namespace.guidance
    level: must
    harm: corrupts
    source: "Wetware: Custom tools and namespaces"
    text: The operator sees a namespace's description.
  - id: wetware.namespace.named-choice
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: A named tool choice means a top-level tool only.
  - id: wetware.namespace.nested
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: A namespace in a namespace is refused.
  - id: wetware.namespace.deferred
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: Deferred loading of tools is refused.
  - id: wetware.additional.merged
    level: must
    harm: breaks
    source: "Wetware: Custom tools and namespaces"
    text: The tools of an additional_tools item join the request's own.
  - id: wetware.additional.role
    level: should
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: An additional_tools item of any role but developer is refused.
  - id: wetware.additional.rules
    level: must
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: Additional tools are under the same rules and limits as the request's own.
