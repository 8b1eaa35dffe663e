# What the judge checks on OpenAI's wire formats.
group: wire
requirements:
  - id: chat.shape
    level: must
    harm: breaks
    harm_at: {corrupts: ["*/finish_reason"], cosmetic: [/system_fingerprint, /service_tier, "*/top_logprobs"]}
    source: "OpenAI API reference: Chat Completions"
    text: A completion or chunk has the documented fields and types.
    by: judge
    effect: A client that reads this field, or parses the reply into types, may fail.
  - id: chat.shape.strict
    level: should
    harm: cosmetic
    harm_at: {breaks: ["*/content"]}
    source: "OpenAI API reference: Chat Completions"
    text: A completion or chunk also has the required fields that may be null.
    by: judge
    effect: Only a client that validates every field of the reply notices.
  - id: chat.choices
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions"
    text: Choices are numbered from 0, and there is one unless more were asked for.
    by: judge
  - id: chat.logprobs
    level: should
    harm: corrupts
    source: "OpenAI API reference: Chat Completions"
    text: Log probabilities are not positive, their tokens spell the text, and there are no more alternatives than were asked for.
    by: judge
  - id: chat.stream.id
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions streaming"
    text: All chunks of a completion share one id.
    by: judge
    effect: A client that groups chunks by their id splits one reply into many.
  - id: chat.stream.constant
    level: should
    harm: cosmetic
    source: "OpenAI API reference: Chat Completions streaming"
    text: All chunks of a completion share one model and one timestamp.
    by: judge
  - id: chat.stream.role
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions streaming"
    text: The first delta of a choice has the role assistant.
    by: judge
    effect: A stream helper builds a message with no role, which is refused when it is sent back.
  - id: chat.stream.once
    level: should
    harm: breaks
    source: "Behaviour of the official SDKs"
    text: A role, a finish reason or a call's id is sent once, and a call's name whole in its first delta, since clients join or overwrite them.
    by: judge
    effect: A client that joins the deltas gets a role, id or name twice, or loses it.
  - id: chat.stream.finish
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions streaming"
    text: Each choice gets one finish reason, and nothing after it.
    by: judge
    effect: A client cannot tell whether the reply is whole, or stops reading too early.
  - id: chat.stream.done
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions streaming"
    text: A stream ends with one [DONE].
    by: judge
    effect: A client cannot tell a finished stream from a broken one, and may wait or fail.
  - id: chat.stream.call-index
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions streaming"
    text: Each call has an index of its own, counted from 0 without gaps.
    by: judge
    effect: A client joins the arguments of different calls, and hands them on as one.
  - id: chat.stream.call-start
    level: must
    harm: breaks
    source: "OpenAI API reference: Chat Completions streaming"
    text: The first delta of a call has its id and type, and no later delta changes them.
    by: judge
    effect: A client cannot build the call, or cannot answer it.
  - id: chat.stream.call-name
    level: must
    harm: corrupts
    source: "OpenAI API reference: Chat Completions streaming"
    text: The fragments of a call's name add up to the name, once.
    by: judge
    effect: A client that joins the deltas gets a role, id or name twice, or loses it.
  - id: chat.stream.usage-last
    level: should
    harm: breaks
    source: "OpenAI API reference: Chat Completions streaming"
    text: A chunk with usage and no choices comes once, after every choice has finished.
    by: judge
  - id: chat.stream.event-name
    level: should
    harm: breaks
    source: "Behaviour of the official SDKs"
    text: Chat Completions events are unnamed, since clients skip named ones or take them for chunks.
    by: judge
    effect: A client that goes by the names of events skips them.

  - id: responses.shape
    level: must
    harm: breaks
    harm_at:
      corrupts: ["/output/*/content/*/type"]
      cosmetic: [/object, /tools*, /tool_choice*, /parallel_tool_calls, /temperature, /top_p, /usage/*_details*]
    source: "OpenAI API reference: Responses"
    text: A Response or event has the documented fields and types.
    by: judge
    effect: A client that reads this field, or parses the reply into types, may fail.
  - id: responses.shape.strict
    level: should
    harm: cosmetic
    harm_at: {breaks: [/status, /output/*/id]}
    source: "OpenAI API reference: Responses"
    text: A Response or event also has the fields that only strict parsers or some clients need.
    by: judge
    effect: Only a client that validates every field of the reply notices.
  - id: responses.status
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses"
    text: The status of a Response agrees with its error, its incomplete_details and its items.
    by: judge
    effect: The caller takes an unfinished reply for a finished one, or the reverse.
  - id: responses.echo
    level: should
    harm: cosmetic
    source: "OpenAI API reference: Responses"
    text: A Response repeats the instructions, tools and settings that the request gave.
    by: judge
  - id: responses.stream.event-name
    level: must
    harm: cosmetic
    source: "OpenAI API reference: Responses streaming"
    text: Each event is named after the type in its data.
    by: judge
  - id: responses.stream.sequence
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: Each event has a sequence_number greater than the one before.
    by: judge
    effect: A client that parses events into types refuses them, and a stream cannot be resumed.
  - id: responses.stream.sequence-step
    level: should
    harm: cosmetic
    source: "OpenAI API reference: Responses streaming"
    text: The sequence_number starts at 0 or 1 and rises by one.
    by: judge
  - id: responses.stream.order
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: The response, each item and each part is opened, filled and closed, once and in that order.
    by: judge
    effect: A stream helper adds to a part that it does not have, and crashes or loses text.
  - id: responses.stream.reasoning
    level: should
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: The parts of a reasoning item are opened, filled and closed like those of a message.
    by: judge
  - id: responses.stream.hosted
    level: should
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: An event of a hosted tool belongs to an open item of its type, and its deltas add up.
    effect: A client shows a hosted tool's progress under the wrong item, or loses it.
    by: judge
  - id: responses.stream.cut-off
    level: should
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: A stream that is cut off still closes its parts and items.
    by: judge
  - id: responses.stream.index
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: Items and parts are numbered from 0 without gaps, and each event has the index of its own.
    by: judge
    effect: A stream helper adds to a part that it does not have, and crashes or loses text.
  - id: responses.stream.response-id
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: A response keeps its id throughout its stream.
    by: judge
  - id: responses.stream.constant
    level: should
    harm: cosmetic
    source: "OpenAI API reference: Responses streaming"
    text: A response keeps its model, timestamp and settings throughout its stream.
    by: judge
  - id: responses.stream.item-id
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: An item keeps its id from added to done.
    by: judge
    effect: A client that tracks items by their id loses the item, or shows it twice.
  - id: responses.stream.item-identity
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses streaming"
    text: An item keeps its type, and a call its call_id, name and namespace, from added to done.
    by: judge
  - id: responses.stream.sum
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses streaming"
    text: Deltas add up to the value in each done event.
    by: judge
    effect: Clients that read the deltas and clients that read the end get different replies.
  - id: responses.stream.final
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses streaming"
    text: The last event's response lists every streamed item as it was when done.
    by: judge
    effect: Clients that read the deltas and clients that read the end get different replies.
  - id: responses.stream.status
    level: must
    harm: corrupts
    source: "OpenAI API reference: Responses streaming"
    text: The status in an event agrees with the event's type.
    by: judge
    effect: The caller takes an unfinished reply for a finished one, or the reverse.
  - id: responses.stream.end
    level: must
    harm: breaks
    source: "OpenAI API reference: Responses streaming"
    text: A stream ends with one response.completed, response.incomplete, response.failed or error.
    by: judge
    effect: A client cannot tell a finished stream from a broken one, and may wait or fail.

  - id: embeddings.shape
    level: must
    harm: breaks
    harm_at: {cosmetic: ["*/object"]}
    source: "OpenAI API reference: Embeddings"
    text: An embeddings reply has the documented fields and types.
    by: judge
    effect: A client that reads this field, or parses the reply into types, may fail.
  - id: embeddings.count
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: There is one embedding for each input.
    by: judge
    effect: Vectors are stored with the wrong texts.
  - id: embeddings.index
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: The index of an embedding is the position of its input.
    by: judge
    effect: Vectors are stored with the wrong texts.
  - id: embeddings.vector
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: Embeddings are finite numbers, equal in length and not empty.
    by: judge
  - id: embeddings.encoding
    level: must
    harm: breaks
    source: "OpenAI API reference: Embeddings"
    text: An embedding is base64 of float32 values when that is asked for, and otherwise an array.
    by: judge
    effect: A client that asked for one encoding cannot decode the other.
  - id: embeddings.dimensions
    level: must
    harm: corrupts
    source: "OpenAI API reference: Embeddings"
    text: An embedding has the dimensions that were asked for.
    by: judge
    effect: The vectors do not fit the index that was built for them.

  - id: models.shape
    level: must
    harm: breaks
    harm_at: {cosmetic: ["*/object", "*/created", "*/owned_by"]}
    source: "OpenAI and Anthropic API references: Models"
    text: A model or a list of models has the documented fields and types.
    by: judge
    effect: A client that reads this field, or parses the reply into types, may fail.
  - id: models.shape.strict
    level: should
    harm: cosmetic
    source: "OpenAI and Anthropic API references: Models"
    text: An Anthropic model or list also has the fields that strict parsers and paging need.
    by: judge
    effect: Only a client that validates every field of the reply notices.
  - id: models.distinct
    level: should
    harm: cosmetic
    source: "OpenAI and Anthropic API references: Models"
    text: A list names each model once.
    by: judge
  - id: models.page
    level: should
    harm: breaks
    source: "OpenAI and Anthropic API references: Models"
    text: The first_id and last_id of a page are those of its first and last model.
    by: judge
  - id: models.same-id
    level: should
    harm: cosmetic
    source: "OpenAI and Anthropic API references: Models"
    text: A retrieved model has the id that was asked for, or one that the id abbreviates.
    by: judge
