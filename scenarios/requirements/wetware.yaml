# What Wetware's documentation says of models, availability, errors, streaming and stored data.
group: wetware
requirements:
  - id: wetware.models.key
    level: must
    harm: exposes
    source: "Wetware: Models"
    text: Listing or retrieving models needs a valid key.
  - id: wetware.key.exact
    level: must
    harm: exposes
    source: "Wetware: Models"
    text: A key that only resembles a valid one is refused.
  - id: wetware.models.exact
    level: must
    harm: lax
    source: "Wetware: Models"
    text: A model id that only resembles a real one is refused.
  - id: wetware.models.visible
    level: must
    harm: exposes
    source: "Wetware: Models"
    text: A key lists the models that it can retrieve, and no others.
  - id: wetware.models.callable
    level: must
    harm: exposes
    source: "Wetware: Models"
    text: A key cannot call a model that its list leaves out.
  - id: wetware.models.offline
    level: assumed
    harm: breaks
    source: "Wetware: Models"
    text: Models are listed while nobody is online.

  - id: wetware.operator.roles
    level: must
    harm: corrupts
    source: "Wetware: Chat completions"
    text: The operator sees system, developer, user, assistant and tool-result messages as such.
  - id: wetware.exact
    level: must
    harm: corrupts
    source: "Wetware: Chat completions"
    text: Messages reach the operator, and text and arguments the caller, as they were written.
  - id: wetware.history.forms
    level: must
    harm: breaks
    source: "Wetware: Chat completions"
    text: A history is accepted in each ordinary form that its API's vendor defines.
  - id: wetware.forms.usual
    level: should
    harm: breaks
    source: "Wetware: Chat completions"
    text: What the vendors' clients commonly send is accepted, such as an empty result or an image's detail.
  - id: wetware.forms.one-document
    level: must
    harm: lax
    source: "Wetware: Errors"
    text: A body with anything after its JSON object is refused.
  - id: wetware.forms.token-limit
    level: should
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: A negative token limit is refused.
  - id: wetware.submit.text-or-calls
    level: must
    harm: corrupts
    source: "Wetware: Chat completions"
    text: A submission with both text and calls is rejected.
  - id: wetware.submit.offered
    level: must
    harm: corrupts
    source: "Wetware: Chat completions"
    text: A submission that calls a tool which the request does not offer is rejected.
  - id: wetware.submit.empty
    level: assumed
    harm: lax
    source: "Wetware: Chat completions"
    text: An empty submission is rejected.
  - id: wetware.extras.accepted
    level: assumed
    harm: breaks
    source: "Wetware: Chat completions"
    text: Harmless fields, headers and query parameters that clients add are accepted.
  - id: wetware.extras.sdk-history
    level: assumed
    harm: breaks
    source: "Wetware: Chat completions"
    text: History may carry the nulls and extra fields of an SDK's objects.
  - id: wetware.max-tokens.whole
    level: assumed
    harm: corrupts
    source: "Wetware: Chat completions"
    text: A reply is not cut off at the request's token limit.

  - id: wetware.stream.waits
    level: must
    harm: exposes
    source: "Wetware: Streaming"
    text: No content is streamed before the operator's whole submission.
    effect: A caller reads what the operator has not sent.
  - id: wetware.stream.no-drafts
    level: must
    harm: exposes
    source: "Wetware: Streaming"
    text: Nothing of a rejected submission reaches the caller.
    effect: A caller reads what the operator has not sent.
  - id: wetware.stream.same-rules
    level: must
    harm: lax
    source: "Wetware: Streaming"
    text: A request is accepted or refused alike, streamed or not.
  - id: wetware.stream.completed
    level: must
    harm: breaks
    source: "Wetware: Streaming"
    text: A Responses stream that the operator answered ends with response.completed.
  - id: wetware.stream.custom
    level: must
    harm: breaks
    source: "Wetware: Streaming"
    text: A custom call streams as response.custom_tool_call_input events.

  - id: wetware.available.waits
    level: must
    harm: breaks
    source: "Wetware: Availability"
    text: With an operator online and a slot free, a request waits for the reply.
  - id: wetware.offline
    level: must
    harm: breaks
    source: "Wetware: Availability"
    text: With nobody online, a request fails at once with 503 model_unavailable.
    effect: The caller waits for a reply that cannot come, or cannot tell when to try again.
  - id: wetware.offline.no-queue
    level: must
    harm: corrupts
    source: "Wetware: Availability"
    text: A request that failed for want of an operator is not kept for later.
  - id: wetware.offline.lease
    level: must
    harm: breaks
    source: "Wetware: Availability"
    text: A model is offline once its operator's lease has run out.
  - id: wetware.offline.authenticated
    level: must
    harm: exposes
    source: "Wetware: Availability"
    text: Only an authenticated operator can hold a lease.
    unobservable: The operator's side has no documented API.
    test: tests/conformance/catalog/test_unobservable.py::test_an_api_key_cannot_take_the_operators_seat
  - id: wetware.capacity
    level: must
    harm: breaks
    source: "Wetware: Availability"
    text: At capacity, a request fails at once with 429 model_at_capacity.
    effect: The caller waits for a reply that cannot come, or cannot tell when to try again.
  - id: wetware.capacity.released
    level: must
    harm: breaks
    source: "Wetware: Availability"
    text: A reply, whether text or calls, frees its slot.
  - id: wetware.capacity.not-leaked
    level: must
    harm: breaks
    source: "Wetware: Availability"
    text: A request that was refused or ran out of time holds no slot.
  - id: wetware.capacity.hang-up
    level: assumed
    harm: breaks
    source: "Wetware: Availability"
    text: A caller that hangs up frees its slot.
  - id: wetware.deadline
    level: must
    harm: breaks
    source: "Wetware: Availability"
    text: A request that nobody answers ends with a timeout error.
    effect: The caller waits for a reply that cannot come, or cannot tell when to try again.
  - id: wetware.deadline.status
    level: assumed
    harm: cosmetic
    source: "Wetware: Availability"
    text: The deadline gives status 504, streamed or not.
  - id: wetware.checks.order
    level: assumed
    harm: cosmetic
    source: "Wetware: Availability"
    text: The key is checked first, then the rate, size, validity, model, presence and capacity.

  - id: wetware.errors.unavailable
    level: should
    harm: cosmetic
    source: "Wetware: Errors"
    text: The offline error has the type service_unavailable, a null param and a message that names the model.
  - id: wetware.openapi
    level: assumed
    harm: cosmetic
    source: "Wetware: Errors"
    text: Each reply and each error fits its schema in our OpenAPI document of the Wetware API.
    by: fuzz

  - id: wetware.messages.credential
    level: must
    harm: breaks
    source: "Wetware: Anthropic Messages"
    text: Messages takes the key as x-api-key or as a Bearer token.
  - id: wetware.messages.one-credential
    level: must
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: A request with both x-api-key and a Bearer token is refused.
  - id: wetware.messages.version
    level: should
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: A request without the anthropic-version header is refused.
  - id: wetware.messages.version.unknown
    level: assumed
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: A version that Anthropic never published is refused.
  - id: wetware.messages.sdk-defaults
    level: should
    harm: breaks
    source: "Wetware: Anthropic Messages"
    text: The installed SDK works with its own version and credential headers.
  - id: wetware.messages.thinking
    level: must
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: Thinking and opaque reasoning are refused.
  - id: wetware.messages.hosted-tools
    level: must
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: Cloud-hosted tools are refused.
  - id: wetware.messages.deferred
    level: should
    harm: lax
    source: "Wetware: Custom tools and namespaces"
    text: Messages refuses deferred loading of tools, as Responses does.
  - id: wetware.messages.guidance
    level: must
    harm: corrupts
    source: "Wetware: Anthropic Messages"
    text: The token limit and the effort are shown to the operator.
  - id: wetware.messages.byte-derived
    level: must
    harm: corrupts
    source: "Wetware: Anthropic Messages"
    text: A long text counts as many tokens, in usage and in count_tokens.
  - id: wetware.messages.estimate
    level: should
    harm: cosmetic
    source: "Wetware: Anthropic Messages"
    text: Usage and token counts are estimates in proportion to the bytes.
  - id: wetware.count.no-operator
    level: must
    harm: breaks
    source: "Wetware: Anthropic Messages"
    text: Counting needs no operator and no slot, and sends nothing to a person.
  - id: wetware.count.forms
    level: must
    harm: breaks
    source: "Wetware: Anthropic Messages"
    text: Counting takes the system prompt, tools, history and images that Messages takes.
  - id: wetware.count.refusals
    level: should
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: Counting refuses what Messages refuses.
  - id: wetware.count.key
    level: must
    harm: exposes
    source: "Wetware: Anthropic Messages"
    text: Counting needs a valid key.
  - id: wetware.count.rate
    level: must
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: Counting is subject to the rate limit.
  - id: wetware.rate
    level: assumed
    harm: lax
    source: "Wetware: Anthropic Messages"
    text: A request over the key's rate gets status 429 with Retry-After.

  - id: wetware.images.inline
    level: must
    harm: breaks
    source: "Wetware: Inline images"
    text: An inline PNG or JPEG image is accepted and shown to the operator.
  - id: wetware.images.results
    level: must
    harm: breaks
    source: "Wetware: Inline images"
    text: A tool result may hold an image on Responses and Messages.
  - id: wetware.images.results.chat
    level: assumed
    harm: breaks
    source: "Wetware: Inline images"
    text: A tool result may hold an image on Chat Completions too, although OpenAI's may not.
  - id: wetware.images.unsupported
    level: must
    harm: lax
    source: "Wetware: Inline images"
    text: SVG, PDF, audio and generated images are refused.
  - id: wetware.images.checked
    level: should
    harm: lax
    source: "Wetware: Inline images"
    text: Data that is not the PNG or JPEG that its label says is refused.
  - id: wetware.images.remote
    level: should
    harm: lax
    source: "Wetware: Inline images"
    text: An image given by a remote URL is refused.
  - id: wetware.images.not-fetched
    level: must
    harm: exposes
    source: "Wetware: Inline images"
    text: No remote URL is fetched.
    unobservable: It takes a listener that the target can reach.
    test: tests/conformance/catalog/test_unobservable.py::test_no_remote_url_is_fetched
  - id: wetware.images.size
    level: must
    harm: lax
    source: "Wetware: Inline images"
    text: An image counts towards the size limits at its length in base64.

  - id: wetware.keys.digest
    level: must
    harm: exposes
    source: "Wetware: Security and data"
    text: A key is shown once and stored as a keyed digest.
    unobservable: Only the deployment can read its own storage.
    test: tests/mockserver/store/test_keys.py::test_a_key_is_shown_once_and_stored_as_a_keyed_digest
  - id: wetware.console.cookies
    level: must
    harm: exposes
    source: "Wetware: Security and data"
    text: An operator's session uses secure cookies.
    unobservable: The console has no documented API.
    test: tests/mockserver/console/test_access.py::test_the_cookie_is_secure_off_loopback
  - id: wetware.console.csrf
    level: must
    harm: exposes
    source: "Wetware: Security and data"
    text: A change made from a browser needs a CSRF token.
    unobservable: The console has no documented API.
    test: tests/mockserver/console/test_access.py::test_every_mutation_needs_the_csrf_token
  - id: wetware.history.durable
    level: must
    harm: corrupts
    source: "Wetware: Security and data"
    text: Accepted text, images, tools, calls, results and replies are stored, whatever store says.
    unobservable: Only the deployment can read its own storage.
    test: tests/mockserver/store/test_history.py::test_requests_and_replies_are_kept_although_store_is_false
  - id: wetware.history.private
    level: must
    harm: exposes
    source: "Wetware: Security and data"
    text: Stored prompts, definitions, arguments and results are private.
    unobservable: Only the deployment can read its own storage.
    test: tests/mockserver/console/test_access.py::test_nothing_but_the_sign_in_answers_without_a_session_even_to_an_api_key
  - id: wetware.history.no-hints
    level: must
    harm: exposes
    source: "Wetware: Security and data"
    text: Cache and client-metadata hints are not stored.
    unobservable: Only the deployment can read its own storage.
    test: tests/mockserver/store/test_history.py::test_discarded_hints_and_credentials_never_reach_the_disk
  - id: wetware.data.no-provider
    level: must
    harm: exposes
    source: "Wetware: Security and data"
    text: No content is sent to an AI provider.
    unobservable: A caller cannot see the server's own connections.
    test: tests/conformance/catalog/test_unobservable.py::test_the_server_opens_no_connection
