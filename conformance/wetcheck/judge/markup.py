"""Looks for the machinery of a model's template in a reply: control tokens, and the tags around thinking and calls."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from wetcheck.judge.answer import Answer
from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.values import as_object, dump, parse_or_none
from wetcheck.judge.wire_format import ParsedRequest

REQUIREMENT = "reply.no-markup"

_BAR = "[|\uff5c]"  # DeepSeek writes the full-width one
_CONTROL_TOKEN = re.compile(
    # ChatML, Llama, Harmony, Phi, Kimi, Command, DeepSeek and most others; also one that a stop check cut in two.
    rf"</?{_BAR}{{1,2}}[A-Za-z][\w▁:. -]{{0,40}}{_BAR}|<{_BAR}[a-z]\w+(?:>|\Z)|<\w+\|>|<\|\\?\"\|>"
    r"|<(?:(?:start|end)_of_(?:turn|image|text)|[be]os|pad|unk|unused\d+|eo[pt]|sop|SPECIAL_\d+|extra_id_\d+)>"
    r"|\[/?(?:INST|SYSTEM_PROMPT|gMASK|EOS|PAD\d*)\]|<</?SYS>>|</?seed:[be]os>|\[e~\[|\]~!?b\]"
    # `<s>` is also HTML, where it has a closing tag.
    r"|\A\s*<s>(?!.*</s>.)|\A(?:(?!<s>).)*?(?P<end></s>)"
    # A turn's header, after the tokens around it were removed.
    r"|\A\s*(?:assistant|model|thought)\n|assistant(?:final|commentary|analysis)"
    # The tokenizer's own spelling of spaces and bytes.
    r"|[Ġ▁][a-z]+[Ġ▁][a-z]|ĊĊ|<0x[0-9A-F]{2}>",
    re.DOTALL,
)
_THINKING_TAG = re.compile(
    r"</?(?:(?:\w+:)?think|thought|seed:cot_budget_reflect)>|\[/?THINK\]|◁/?think▷|\[(?:BEGIN|END) FINAL RESPONSE\]"
    r"|\A\s*(?P<first><(?:reasoning|thinking|answer)>)"
    # What is left of a tag that a parser met in two deltas.
    r"|(?<![<\w/:])/?(?:think|tool_call)>|</?(?:think|tool_(?:call)?)\Z"
)
_CALL_TAG = re.compile(
    r"</?(?:\w+:)?(?:tool_calls?|TOOLCALL|longcat_tool_call|function_calls?|tool_response|arg_key|arg_value)>"
    r"|<(?:function|parameter)=[\w.-]+>|<(?:\w+:)?(?:invoke|parameter) name=\""
    r"|</(?:\w+:)?(?:parameter|invoke|function)>"
    r"|<(?:start|end)_function_(?:call|response)>|\[/?(?:TOOL_CALLS|TOOL_RESULTS|TOOL_REQUEST|AVAILABLE_TOOLS|ARGS)\]"
    r"|\[END_TOOL_REQUEST\]|\bto=functions\.|\bfunctools\[|\bfunctions\.\w+:\d|✿(?:FUNCTION|ARGS)✿"
    r"|```tool_(?:code|call)"
)
_RESULT_TAG = re.compile(r"_response|_RESULTS")
_KINDS = {"a control token": _CONTROL_TOKEN, "a thinking tag": _THINKING_TAG, "the markup of a call": _CALL_TAG}
# A model may speak of markup, and then it quotes it.
_QUOTED = re.compile(r"```(?!tool_).*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_CALL_BODY = re.compile(r"\s*[{\[<]")
_PYTHON_CALL = re.compile(r"\[([\w.-]+)\(.*\)\]", re.DOTALL)
# Shorter thinking may be the answer itself, in the same words.
_LEAST_REPEATED = 40
_MOST_OF_A_KIND = 8


def check(answer: Answer, request: ParsedRequest, log: BreachLog) -> None:
    if _asks_for_raw_tokens(request):
        return
    places = [("the text", answer.where, answer.text), ("the thinking", answer.where, answer.thinking)]
    for where, call in answer.calls.items():
        # JSON may spell `<` as an escape.
        value = parse_or_none(call.arguments.encode(errors="replace")) if call.arguments else None
        payload = dump(value) if value else call.arguments or call.input or ""
        places += [("a call's name", where, call.name), ("a call's arguments", where, payload)]
    for place, where, text in places:
        for kind, found in _markup(text):
            is_models_own = found.re is _CALL_TAG and _is_no_call(place, found, answer, request)
            if not (is_models_own or _is_habit(found, request) or _stands_in_request(found, request)):
                near = found.string[max(0, found.start(found.lastgroup or 0) - 40) :]
                log.add(REQUIREMENT, f"{place} holds {kind}", where, Description("no markup"), near)
            if is_models_own and place == "the text":
                break  # the other tags belong to the same attempt
    if _is_bare_call(answer, request):
        log.add(REQUIREMENT, "the text holds a call", answer.where, Description("no markup"), answer.text)
    if len(thinking := answer.thinking.strip()) >= _LEAST_REPEATED and answer.text.lstrip().startswith(thinking):
        log.add(REQUIREMENT, "the text repeats the thinking", answer.where, Description("the answer"), answer.text)


def holds_markup(text: str) -> bool:
    return any(_markup(text))


def _markup(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    unquoted = _QUOTED.sub("`…`", text)
    for kind, pattern in _KINDS.items() if text else ():
        for found in islice(pattern.finditer(unquoted), _MOST_OF_A_KIND):
            yield kind, found


def _asks_for_raw_tokens(request: ParsedRequest) -> bool:
    """A request that is not known may have asked for anything. A bias can force any token."""
    body = request.body
    keeps_tags = body.get("reasoning_format") in ("raw", "none") or body.get("skip_special_tokens") is False
    return bool(not body or keeps_tags or body.get("raw") or body.get("logit_bias"))


def _is_habit(found: re.Match[str], request: ParsedRequest) -> bool:
    """Some models plan a call in tags of their own, which are no part of a template."""
    return found[0].endswith("<thinking>") and bool(request.tools)


def _stands_in_request(found: re.Match[str], request: ParsedRequest) -> bool:
    """A model may repeat what its prompt holds, and close a tag that the prompt opens."""
    sent, markup = dump(request.body), dump(found[found.lastgroup or 0].strip(" "))[1:-1]
    return markup in sent or markup.replace("/", "", 1) in sent or f"{markup[0]}/{markup[1:]}" in sent


def _is_no_call(place: str, found: re.Match[str], answer: Answer, request: ParsedRequest) -> bool:
    """Whether the model wrote something that no server could have made a call of, so that it had to stay text."""
    rest = found.string[found.end() :]
    if place == "the thinking":
        return not _CALL_BODY.match(rest)  # it recalls the instructions of its template
    # A small model imitates the results in its prompt. And with no tool on offer, nothing can become a call.
    if place == "the text" and (_RESULT_TAG.search(found[0]) or not request.tools):
        return True
    if place != "the text" or "/" in found[0]:
        return False
    if not answer.whole:
        return not answer.calls or not any(call.name in rest for call in answer.calls.values())
    if answer.calls:
        return False
    names_a_tool = any(name in found[0] + rest for _, name in request.tools)
    return not names_a_tool or (rest.lstrip().startswith("{") and _first_value(rest) is None)


def _is_bare_call(answer: Answer, request: ParsedRequest) -> bool:
    """Llama and others write a call as plain JSON or Python, with no tag around it."""
    if not request.tools or request.output_format.get("type") not in (None, "text") or request.choice == "none":
        return False
    text = answer.text.strip()
    if answer.calls and "{" in text and not holds_markup(text):
        text = text[text.index("{") :]
    value = _first_value(text)
    call = as_object(value[0] if isinstance(value, list) and value else value)
    python = _PYTHON_CALL.fullmatch(text)
    name = python[1] if python else call.get("name") if call.keys() & {"arguments", "parameters"} else None
    # A small model may copy the tool's definition, which is no call.
    return "description" not in call and any(name == offered for _, offered in request.tools)


def _first_value(text: str) -> object:
    try:
        return json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return None
