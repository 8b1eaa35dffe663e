"""The upstream's reply reaches the caller: in time, and with all that the caller's API can express."""

from collections.abc import Iterator

from msgspec.structs import replace

from wetcheck.checks import fidelity
from wetcheck.checks.attempt import Attempt
from wetcheck.checks.matching import at, mismatch, nodes, parsed, shown
from wetcheck.checks.observations import Observations
from wetcheck.checks.upstream import abilities
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.operators.transcript import Transcript

FINISH, THINKING = "gateway.reply.finish", "gateway.reply.thinking"
OF_DELIVERY = ("gateway.splits", "gateway.framing")
# What a caller must send back unchanged, for the model to go on from its thinking.
_SEALS = ("/signature", "/encrypted_content", "/data")


def content(attempt: Attempt, transcript: Transcript, sent: Reply, got: Reply) -> Iterator[Breach]:
    submission, apis = attempt.accepted_submission or {}, {attempt.outgoing.api, transcript.api}
    if refusal := submission.get("refusal"):
        if not any(isinstance(value, str) and refusal in value for _, value in nodes(got.document)):
            yield mismatch(FINISH, "the model's refusal is lost", "refusal", refusal, got.text)
    else:
        # The upstream itself cuts a reply at a token limit or a stop sequence.
        was_cut = transcript.state == "complete" and sent.finish and sent.text != submission.get("text", "")
        for breach in fidelity.to_caller(submission | {"text": sent.text} if was_cut else submission, got, False):
            is_of_delivery = breach.requirement == fidelity.DELIVERED and attempt.requirement in OF_DELIVERY
            yield replace(breach, requirement=attempt.requirement) if is_of_delivery else breach
        yield from _finish(sent, got, len(apis) == 1)
    carries_thinking = len(apis) == 1 or all(abilities.of(api).has_thinking for api in apis)
    if sent.thinking and carries_thinking and sent.thinking != got.thinking:
        yield mismatch(THINKING, "the thinking is not the upstream's", "thinking", sent.thinking, got.thinking)
    if len(apis) == 1:
        kept = [value for pointer, value in nodes(got.document) if pointer.endswith(_SEALS)]
        for pointer, value in nodes(sent.document):
            if pointer.endswith(_SEALS) and value and value not in kept:
                yield mismatch(THINKING, "the seal on the thinking is lost", pointer, value, at(got.document, pointer))


def _finish(sent: Reply, got: Reply, is_same_api: bool) -> Iterator[Breach]:
    """The judge checks whether a normal end fits the reply's calls."""
    normal = ("stop", "calls", None) if is_same_api else ("stop", "calls", "stop_sequence", None)
    if sent.finish and sent.finish != got.finish and not (sent.finish in normal and got.finish in normal):
        message = "the reply ends for another reason than the upstream's"
        yield Breach(FINISH, message, "finish reason", None, sent.finish, str(got.finish))


def timing(attempt: Attempt, observed: Observations, transcript: Transcript, got: Reply) -> Iterator[Breach]:
    held = observed.held_back
    asked = at(parsed(transcript.request.body), "/stream")
    is_streamed = asked is True or (abilities.of(transcript.api).streams_by_default and asked is not False)
    if attempt.outgoing.stream and not is_streamed:
        message = "the upstream is not asked for a stream, so nothing can come before the end"
        yield Breach(attempt.requirement, message, "/stream", None, "true", shown(asked))
    elif observed.is_head_held:
        message = "the caller got the response's head only after the upstream had sent more"
        yield Breach(attempt.requirement, message, "head", None, "a status after the first event", "no response")
    # Content that never comes is lost, not late, and the other checks say whether it may be.
    elif held and {"text": got.text, "thinking": got.thinking, "arguments": got.calls}[held.kind]:
        message = f"the caller got the {held.kind} only after the upstream had sent more"
        yield Breach(attempt.requirement, message, f"/{held.kind}", None, shown(held.sent), shown(held.received))
