"""The markup of many model families is found wherever it stands, and what a model may say by itself is not."""

import json

import pytest

from benchmarks.correct_samples import CORRECT, chat, message_item, messages, ollama, responses, text_block

CALL = '{"name": "get_weather", "arguments": {"city": "Oslo"}}'
LEAKED = [
    "<think>\nHm.\n</think>\n\nRed.",
    "Hm.</think>Red.",
    "think>Hm.",
    "Red.</think",
    "<reasoning>Hm.</reasoning>Red.",
    "[THINK]Hm.[/THINK]Red.",
    "◁think▷Hm.◁/think▷Red.",
    "<seed:think>Hm.</seed:think>Red.",
    "<|channel|>analysis<|message|>Hm.<|end|>Red.",
    "analysisHm.assistantfinalRed.",
    "<|channel>thought\n<channel|>Red.",
    "Red.<|im_end|>",
    "Red.<|im_end",
    "Red.<|eot_id|>",
    "Red.<\uff5cend▁of▁sentence\uff5c>",
    "Red.<end_of_turn>",
    "Red.</s>",
    "<s> Red.",
    "Red. [INST] More.",
    "assistant\n\nRed.",
    "ItĠisĠred.",
    "Red.<0x0A>",
    f"<tool_call>\n{CALL}\n</tool_call>",
    "It is warm.</tool_call>",
    f"[TOOL_CALLS][{CALL}]",
    f"<|python_tag|>{CALL}",
    "<function=get_weather>\n<parameter=city>Oslo</parameter></function>",
    '<\uff5cDSML\uff5cinvoke name="get_weather">',
    '<minimax:tool_call><invoke name="get_weather">',
    "<tool_call>get_weather<arg_key>city</arg_key>",
    "to=functions.get_weather json",
    CALL,
    '[get_weather(city="Oslo")]',
]
MODELS_OWN = [
    "<thinking>I need no tool.</thinking>Red.",
    "I think that a < b | c > d.",
    "Qwen wraps its thoughts in `<think>` tags.",
    "```\n<|im_start|>user\n```",
    "<p>Was <s>five</s> four.</p>",
    "In F#, write f <| x |> g.",
    "The assistant\nis here.",
    "Ġ is a letter of Maltese.",
    '<tool_call>{"name": "get_weather", "arguments": {"city": Oslo}</tool_call>',
    '<tool_call>{"name": "no_such_tool", "arguments": {}}</tool_call>',
    '{"name": "get_weather", "description": "The weather.", "parameters": {}}',
    "I could call get_weather(city) for you.",
    "18 </tool_response><tool_error>",
]


def is_found(sample):
    return "reply.no-markup" in sample.broken()


def on_each_api(text):
    for stream in (False, True):
        yield chat(text, stream=stream, split=list)
        yield responses(message_item(text), stream=stream, split=list)
        yield messages(text_block(text), stream=stream, split=list)
        yield ollama({"content": text}, stream)


@pytest.mark.parametrize("text", LEAKED)
def test_markup_in_the_text_is_found_however_it_is_split(text):
    assert all(map(is_found, on_each_api(text)))


@pytest.mark.parametrize("text", MODELS_OWN)
def test_what_a_model_writes_by_itself_is_not_markup(text):
    assert not any(map(is_found, on_each_api(text)))


@pytest.mark.parametrize("text", ["<tool_call>", f"Let me look. {CALL}", "</tool_call>\n"])
def test_markup_beside_a_call_is_found(text):
    assert is_found(chat(text, ['{"city": "Oslo"}']))


@pytest.mark.parametrize("city", ["Oslo</parameter>", "Oslo<|call|>", '<|"|>Oslo<|"|>', "Oslo</arg_value>"])
def test_markup_in_arguments_is_found_also_behind_escapes(city):
    assert is_found(chat(calls=[json.dumps({"city": city}).replace("<", "\\u003c")], stream=True))


@pytest.mark.parametrize(
    ("thinking", "found"),
    [
        ("<think>Hm.", True),
        ("Hm.<|end|>", True),
        (f"<tool_call>{CALL}</tool_call>", True),
        ("I must put the call between <tool_call> and </tool_call> tags.", False),
    ],
)
def test_thinking_may_only_speak_of_calls(thinking, found):
    assert is_found(CORRECT["messages-thinking"].set("/content/0/thinking", thinking)) is found


def test_a_call_that_a_model_makes_up_without_tools_has_to_stay_text():
    assert not is_found(chat(f"<tool_call>{CALL}</tool_call>").asking(tools=[]))


def test_thinking_that_is_also_sent_as_text_is_found():
    thinking = "The user wants a colour, and any colour will do."
    assert is_found(ollama({"thinking": thinking, "content": f"{thinking} Red."}))
    assert not is_found(ollama({"thinking": "Red.", "content": "Red."}))


def test_a_model_may_repeat_the_markup_of_its_prompt_and_no_other():
    asked = {"messages": [{"role": "user", "content": "Begin with <think>."}]}
    assert not is_found(chat("<think>Hm.</think>Red.").asking(**asked))
    assert is_found(chat("<think>Hm.</think>Red.<|im_end|>").asking(**asked))


def test_a_call_that_the_token_limit_cut_off_may_stay_text():
    assert not is_found(chat('<tool_call>{"name": "get_weather", "arg').set("/choices/0/finish_reason", "length"))


@pytest.mark.parametrize("fields", [{"reasoning_format": "raw"}, {"logit_bias": {"1": 100}}])
def test_a_request_may_ask_for_raw_tokens(fields):
    assert not is_found(chat("<think>Hm.</think>Red.").asking(**fields))
