"""Streamed fields add up, whether or not the library has a name for them."""

from ai_client import anthropic, openai
from tests.libraries.ai_client.canned import chunk, message_events


def choice_of(*chunks):
    return openai.add_up(map(openai.ChatCompletionChunk.from_dict, chunks)).choices[0].to_dict()


def message_of(events):
    return anthropic.add_up(map(anthropic.MessageStreamEvent.from_dict, events)).to_dict()


def test_reasoning_details_merge_by_index_and_type():
    text = {"type": "reasoning.text", "format": "v1", "index": 0}
    sealed = [{"type": "reasoning.encrypted", "data": data, "index": 0} for data in "xy"]
    details = [text | {"text": "H"}, text | {"text": "m"}, text | {"signature": "s"}, *sealed]
    message = choice_of(*[chunk(reasoning_details=[each]) for each in details])["message"]
    assert message["reasoning_details"] == [text | {"text": "Hm", "signature": "s"}, *sealed]


def test_unknown_text_is_joined_but_a_repeated_label_is_not():
    pieces = [chunk(channel="final", audio={"id": "a", "transcript": text}, thought=text) for text in "haha"]
    message = choice_of(*pieces)["message"]
    assert (message["channel"], message["thought"]) == ("final", "haha")
    assert message["audio"] == {"id": "a", "transcript": "haha"}


def test_the_lists_of_a_choice_grow():
    assert choice_of(*[{"choices": [{"token_ids": [n]}]} for n in range(3)])["token_ids"] == [0, 1, 2]


def test_thinking_parts_and_text_add_up_to_the_parts_of_a_whole_reply():
    def thinking(text):
        return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}

    pieces = [chunk(content=content) for content in ["", [thinking("H")], [thinking("m")], "H", "i"]]
    assert choice_of(*pieces)["message"]["content"] == [thinking("Hm"), {"type": "text", "text": "Hi"}]


def test_a_split_name_is_joined_and_a_cut_call_gets_no_arguments():
    pieces = [chunk(tool_calls=[{"index": 0, "function": {"name": name}}]) for name in ("get_", "time")]
    [call] = choice_of(*pieces, chunk("length"))["message"]["tool_calls"]
    assert call["function"] == {"name": "get_time", "arguments": ""}


def test_compaction_unknown_deltas_and_context_management_are_kept():
    summary = {"content": "So far", "encrypted_content": "e"}
    events = message_events(
        [{"type": "compaction", "content": None}, {"type": "compaction_delta", **summary}],
        [{"type": "future", "notes": "a"}, {"type": "future_delta", "notes": "b"}],
    )
    events[-2]["context_management"] = {"applied_edits": []}
    message = message_of(events)
    assert message["content"] == [{"type": "compaction", **summary}, {"type": "future", "notes": "ab"}]
    assert message["context_management"] == {"applied_edits": []}


def test_a_block_that_the_server_withdraws_leaves_the_content():
    start = {"type": "tool_use", "id": "t", "name": "f", "input": {}}
    events = message_events([start, {"type": "input_json_delta", "partial_json": '{"a'}], stop_reason="max_tokens")
    events[-3]["incomplete"] = True
    message = message_of(events)
    withdrawn = {"type": "incomplete_tool_use", "tool_use_id": "t", "name": "f", "partial_json": '{"a'}
    assert (message["content"], message["incomplete_content"]) == ([], [withdrawn])
