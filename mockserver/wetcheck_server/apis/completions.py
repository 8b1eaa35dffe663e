"""OpenAI's old `/v1/completions`. A prompt is one user message."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.json import encode

from wetcheck_server import tokens
from wetcheck_server.apis import chat, chat_output, codec, decoding, formats
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import invalid
from wetcheck_server.ids import IdSource
from wetcheck_server.turn import Message, Reply, Turn
from wetcheck_server.wire_format import Json

MAX_CHOICES = 128
DEFAULT_MAX_TOKENS = 16
_Token = Annotated[int, Meta(ge=0, le=2**31)]


class _Request(Struct):
    model: str
    prompt: str | list[str | _Token | list[_Token]] | None = None


class Completions(chat.Chat):
    format = formats.COMPLETIONS

    def read(self, turn: Turn) -> None:
        request = decoding.decode_request(turn, _Request, "completions", self.known_options)
        options, sent = turn.options, request.prompt
        turn.model = request.model
        is_batch = isinstance(sent, list) and not (sent and all(type(item) is int for item in sent))
        prompts = [str(prompt) for prompt in sent] if is_batch and sent is not None else [str(sent or "")]
        if not 0 < len(prompts) * options.get("n", 1) <= MAX_CHOICES:
            raise invalid(f"The prompts times 'n' must be 1 to {MAX_CHOICES}.", "prompt")
        # A suffix follows the text that is asked for. Rules can match it as the system prompt.
        suffix = [Message("system", options["suffix"])] if options.get("suffix") else []
        *turn.batch, turn.messages = [[*suffix, Message("user", prompt)] for prompt in prompts]
        turn.stream = options.get("stream", False)
        turn.max_tokens = options.get("max_tokens", DEFAULT_MAX_TOKENS)
        turn.stop = [stop] if isinstance(stop := options.get("stop", ()), str) else stop

    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
        """The answers to the earlier prompts of a batch are in `turn.options`, as pairs of a turn and its reply."""
        options, copies = turn.options, turn.options.get("n", 1)
        answers: list[tuple[Turn, Reply]] = [*options.pop("answered", ()), (turn, reply)]
        echoes = [asked.messages[-1].text if options.get("echo") else "" for asked, _ in answers]
        size = sum(map(len, echoes)) + sum(tokens.reply_bytes(answer) for _, answer in answers)
        chat.bound_size(turn, size, options.get("logprobs"))
        head = {"id": ids.id("cmpl-"), "object": "text_completion", "created": ids.now(), "model": turn.model}
        choices: list[Json] = []
        for place, (echo, (_, answer)) in enumerate(zip(echoes, answers, strict=True)):
            text = echo + (answer.text or answer.refusal or "")
            texts = [*tokens.pieces(text, answer), ""] if turn.stream else [text]
            for index in range(place * copies, (place + 1) * copies):
                choices += [_choice(turn, piece, index) for piece in texts]
                choices[-1]["finish_reason"] = chat_output.FINISH[answer.finish]
        given = sum(answer.usage.input if answer.usage else tokens.prompt_tokens(asked) for asked, answer in answers)
        made = sum(
            answer.usage.output if answer.usage else copies * tokens.reply_tokens(turn, answer) for _, answer in answers
        )
        usage = {"prompt_tokens": given, "completion_tokens": made, "total_tokens": given + made}
        if not turn.stream:
            return as_json({**head, "choices": choices, "usage": usage})
        chunks = [{**head, "choices": [choice]} for choice in choices]
        if options.get("stream_options", {}).get("include_usage"):
            chunks.append({**head, "choices": [], "usage": usage})
        return codec.event_stream([*(b"data: %b\n\n" % encode(chunk) for chunk in chunks), codec.DONE])


def _choice(turn: Turn, text: str, index: int) -> Json:
    logprobs = None
    if "logprobs" in turn.options:
        offsets = list(range(0, len(text), tokens.TOKEN_BYTES))
        chosen = [text[at : at + tokens.TOKEN_BYTES] for at in offsets]
        logprobs = {
            "tokens": chosen,
            "token_logprobs": [chat_output.LOGPROB] * len(chosen),
            "top_logprobs": [{token: chat_output.LOGPROB} for token in chosen],
            "text_offset": offsets,
        }
    return {"text": text, "index": index, "logprobs": logprobs, "finish_reason": None}
