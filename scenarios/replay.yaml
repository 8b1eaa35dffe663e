# The documentation promises stable call ids on replay, but not how to ask for one. We assume `Idempotency-Key`.
anchors:
  - &keyed {user: hello, headers: {idempotency-key: "{marker}"}}
  - &again [{text: Hello again.}]

scenarios:
  - id: calls
    covers: [wetware.replay.key, wetware.replay.call-ids]
    capability: availability
    scripted: true
    send: {<<: *keyed, user: "What is the weather in Oslo and in Rome?", tools: [get_weather]}
    operator:
      - calls: &calls [{name: get_weather, arguments: {city: Oslo}}, {name: get_weather, arguments: {city: Rome}}]
    then:
      - operator: unseen
        expect:
          - calls: *calls
          # Only a target that gives the same calls without its operator has taken the request for a replay.
          - for: wetware.replay.call-ids
            provided: {calls: *calls}
            same: [call_ids]

  - id: text
    covers: [wetware.replay.key]
    capability: availability
    send: *keyed
    then:
      - operator: unseen
        expect: {same: [ids, text]}

  - id: another-body
    covers: [wetware.replay.conflict]
    capability: availability
    stream: false
    send: *keyed
    then:
      - send: {system: Be brief.}
        operator: unseen
        expect: {status: 409}

  - id: another-idempotency-key
    covers: [wetware.replay.scope]
    capability: availability
    stream: false
    send: *keyed
    then:
      - send: {headers: {idempotency-key: "{marker}-2"}}
        operator: *again
        expect: {differs: [ids]}

  # The second key sends the very same request. Whatever the target takes for a replay, this must not be one.
  - id: another-api-key
    covers: [wetware.replay.scope, wetware.replay.private]
    send: *keyed
    operator: [{text: "Only the first key may read this."}]
    then:
      - send: {key: other}
        operator: *again
        expect: {for: wetware.replay.private, differs: [ids], absent: [Only the first key]}
    accept:
      other-headers: {headers: {x-idempotency-key: "{marker}", x-request-id: "{marker}", x-client-request-id: "{marker}"}}
      no-header: {headers: {}}

  - id: no-idempotency-key
    covers: [wetware.replay.scope]
    capability: availability
    stream: false
    send: {user: hello}
    then:
      - operator: *again
        expect: {differs: [ids]}
