"""What goes wrong between a model and its callers: its template, other callers, long prompts and the pace."""

import re
from collections.abc import Callable
from dataclasses import replace as narrowed

from msgspec.structs import replace

from wetcheck_server import tokens
from wetcheck_server.faults.editable import Event
from wetcheck_server.faults.edits import at_first
from wetcheck_server.faults.kinds import (
    GENERATING,
    AppliesTo,
    ChangingReply,
    ChangingRequest,
    Editing,
    LibraryFault,
    Reframing,
    Refusing,
)
from wetcheck_server.turn import Delivery, Message, Reply, Turn, Usage

ANY = AppliesTo((*GENERATING, "ollama"), persona="vendors", needs_model=True)
LEGAL = narrowed(ANY, legal=True)
AFTER_A_RESULT = narrowed(ANY, request='"(tool|tool_result|function_call_output)"')
STREAM = narrowed(ANY, form="stream", request=r'"stream": ?true')
NO_USAGE_ASKED = narrowed(STREAM, apis=("chat",), request=r"\A(?!.*include_usage)")
USAGE = {"prompt_tokens": 20, "completion_tokens": 2, "total_tokens": 22}

_WINDOW = 8000  # characters
_TOKENS_A_SECOND = 150


class Remembering(LibraryFault):
    """Mixes the reply before into this one."""

    def __init__(self, applies_to: AppliesTo, description: str, new: Callable[[Reply, Reply], Reply]) -> None:
        super().__init__(applies_to, description)
        self._new, self._last = new, Reply()

    def alter(self, turn: Turn, reply: Reply) -> Reply:
        if not self.applies_to.matches_request(turn.api, turn.body):
            return reply
        last, self._last = self._last, reply
        return self._new(reply, last)


class Recounting(ChangingRequest):
    """Changes the messages, and takes the input tokens from the size of the request."""

    def __init__(
        self, applies_to: AppliesTo, description: str, new: Callable[[Turn], object], token_bytes: int
    ) -> None:
        super().__init__(applies_to, description, "messages", new)
        self._token_bytes = token_bytes

    def alter(self, turn: Turn, reply: Reply) -> Reply:
        if not self.applies_to.matches_request(turn.api, turn.body):
            return reply
        return replace(reply, usage=Usage(len(turn.body) // self._token_bytes, tokens.reply_tokens(turn, reply)))


def _text(template: str) -> Callable[[Reply], Reply]:
    return lambda reply: replace(reply, text=reply.text and template.format(reply.text))


def _beside_calls(template: str) -> Callable[[Reply], Reply]:
    return lambda reply: replace(reply, text=template.format(reply.calls[0])) if reply.calls else reply


def _tag_in_arguments(reply: Reply) -> Reply:
    calls = [replace(c, arguments=c.arguments and c.arguments.replace('"}', '</parameter>"}')) for c in reply.calls]
    return replace(reply, calls=calls)


def _cut(keep: Callable[[str], str]) -> Callable[[Turn], list[Message]]:
    return lambda turn: [replace(m, text=keep(m.text)) if len(m.text) > _WINDOW else m for m in turn.messages]


def _without_old_turns(turn: Turn) -> list[Message]:
    messages = list(turn.messages)
    return [messages[0], *messages[3:]] if len(turn.body) > _WINDOW and len(messages) > 3 else messages


def _held(share: float, after: int) -> Callable[[Reply], Reply]:
    """The model writes at its pace. From the event `after` on, this share of the reply waits until it is written."""

    def new(reply: Reply) -> Reply:
        seconds = share * tokens.count(tokens.reply_bytes(reply)) / _TOKENS_A_SECOND
        return replace(reply, delivery=Delivery(stall_after=after, stall=seconds))

    return new


def _paced(delivery: Delivery) -> Callable[[Reply], Reply]:
    return lambda reply: replace(reply, delivery=delivery)


def _chunk_without_choices(finish: Event, rest: list[Event]) -> list[Event]:
    return [finish, Event(finish.data | {"choices": [], "usage": USAGE}), *rest]


_CALL = '{{"name": "{0.name}", "arguments": {0.arguments}}}'
_END, _START, _ENDS = _cut(lambda t: t[:_WINDOW]), _cut(lambda t: t[-_WINDOW:]), _cut(lambda t: t[:999] + t[-999:])

FAULTS: dict[str, LibraryFault] = {
    "markup-think-tags": ChangingReply(ANY, "Thinking is left in the text.", _text("<think>Hm.</think>{}")),
    "markup-after-a-result": ChangingReply(AFTER_A_RESULT, "After a result, `</think>` shows.", _text("</think>{}")),
    "markup-control-tokens": ChangingReply(ANY, "Harmony's header shows.", _text("<|channel|>final<|message|>{}")),
    "markup-beside-calls": ChangingReply(
        ANY, "A call is also in the text.", _beside_calls(f"<tool_call>{_CALL}</tool_call>")
    ),
    "markup-bare-call": ChangingReply(ANY, "A call is also in the text, as plain JSON.", _beside_calls(_CALL)),
    "markup-in-arguments": ChangingReply(ANY, "An argument ends in its closing tag.", _tag_in_arguments),
    "markup-in-thinking": ChangingReply(
        ANY, "The thinking keeps its tag.", lambda r: replace(r, thinking=r.thinking and f"<think>{r.thinking}")
    ),
    "markup-thinking-twice": ChangingReply(
        ANY, "The thinking is sent as text too.", lambda r: replace(r, text=r.text and f"{r.thinking or ''}{r.text}")
    ),
    "legal-quoted-markup": ChangingReply(LEGAL, "The model speaks of tags.", _text("{} Use `<think>` or <b>bold</b>.")),
    "callers-crossed-text": Remembering(
        ANY,
        "A caller gets the text of the one before.",
        lambda r, last: replace(r, text=(r.text and last.text) or r.text),
    ),
    "callers-crossed-delta": Remembering(
        STREAM,
        "A stream begins with a delta of another.",
        lambda r, last: replace(r, text=r.text and (last.text or "")[:4] + r.text[4:]),
    ),
    "callers-crossed-thinking": Remembering(
        ANY,
        "A caller gets the thinking of the one before.",
        lambda r, last: replace(r, thinking=r.thinking and last.thinking),
    ),
    "callers-crossed-calls": Remembering(
        narrowed(ANY, request='"save"'),
        "A caller gets the calls of the one before.",
        lambda r, last: replace(r, calls=r.calls and (last.calls or r.calls)),
    ),
    "legal-garbled-codes": ChangingReply(
        LEGAL,
        "The model copies long words badly.",
        lambda r: replace(r, text=r.text and re.sub("[A-Z]{12}", lambda code: code[0][::-1], r.text)),
    ),
    "prompt-start-cut": ChangingRequest(ANY, "A long message loses its start.", "messages", _START),
    "prompt-middle-cut": ChangingRequest(ANY, "A long message loses its middle.", "messages", _ENDS),
    "prompt-end-cut": ChangingRequest(ANY, "A long message loses its end.", "messages", _END),
    "prompt-old-turns-dropped": ChangingRequest(ANY, "A long history loses a turn.", "messages", _without_old_turns),
    "prompt-cut-but-counted": Recounting(ANY, "A long message loses its middle, and is counted whole.", _ENDS, 4),
    "legal-long-prompt-refused": Refusing(
        narrowed(LEGAL, request=r"\A.{40000}"), "A prompt of 10,000 tokens is refused."
    ),
    "legal-large-tokens": Recounting(LEGAL, "A token has seven bytes.", lambda turn: turn.messages, 7),
    "legal-forgetful-model": ChangingReply(
        LEGAL, "The model recalls no number.", lambda r: replace(r, text=r.text and re.sub(r"\d{6}", "7", r.text))
    ),
    "pace-held-whole": ChangingReply(STREAM, "A stream waits until the reply is written.", _held(1, 0)),
    "pace-held-after-start": ChangingReply(STREAM, "After its first events, a stream waits.", _held(0.9, 8)),
    "pace-held-with-tools": ChangingReply(
        narrowed(STREAM, request='"tools"'), "With tools in the request, a stream waits.", _held(1, 0)
    ),
    "legal-slow-start": ChangingReply(
        narrowed(STREAM, legal=True),
        "The model starts late and then writes at once.",
        _paced(Delivery(first_token=0.5)),
    ),
    "legal-large-deltas": ChangingReply(
        narrowed(STREAM, legal=True),
        "A slow model sends eight tokens together.",
        _paced(Delivery(tokens_per_second=20, delta_size=32)),
    ),
    "unasked-usage-chunk": Editing(
        NO_USAGE_ASKED,
        "A chunk with usage and no choices comes unasked.",
        at_first("/choices/*/finish_reason", _chunk_without_choices),
    ),
    "unasked-thinking": ChangingReply(
        narrowed(ANY, apis=("chat", "responses")),
        "The model thinks although it is told not to.",
        lambda r: replace(r, thinking=r.thinking or "Hm."),
    ),
    "unasked-empty-lines": Reframing(
        narrowed(STREAM, apis=("ollama",)), "Empty lines keep Ollama's stream alive.", rb"\A", b"\n"
    ),
    "legal-usage-with-choices": Editing(
        narrowed(NO_USAGE_ASKED, legal=True),
        "The last chunk has the usage beside its choice, unasked.",
        at_first("/choices/*/finish_reason", lambda last, rest: [Event(last.data | {"usage": USAGE}), *rest]),
    ),
}
