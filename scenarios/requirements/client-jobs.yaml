# What `wetcheck run --client` checks of a target, beyond the wire.
group: wire
requirements:
  - id: client.served
    level: must
    harm: breaks
    by: harness
    source: "The client's own requests, with its default settings"
    text: The requests of a real client are served.
    effect: The client does not work with this server.
  - id: client.served-at-once
    level: should
    harm: breaks
    by: harness
    source: "The client's own requests, with its default settings"
    text: A real client need not try again, or fall back to a simpler request.
    effect: The client works, but each reply costs it more requests, and it may go without a feature.
  - id: client.reads-reply
    level: must
    harm: breaks
    by: harness
    source: "The client's own reading of a reply"
    text: A real client reads the reply without crashing or hanging.
    effect: The client raises an error in place of the reply.
  - id: client.agrees
    level: must
    harm: corrupts
    by: harness
    source: "The client's own reading of a reply"
    text: A real client hands its caller the text and the calls that are on the wire.
    effect: The application gets another text or other calls than the model gave.
