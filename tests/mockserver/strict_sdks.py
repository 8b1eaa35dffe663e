"""Has the official SDKs parse every kind of reply strictly: PYTHON strict_sdks.py URL PERSONA

It needs only the two SDKs, so it runs under any version of them. The server answers by SCRIPT.
"""

import sys

import anthropic
import openai

SCRIPT = """
rules:
  - {when: {user: think}, reply: {thinking: Hm., text: So., calls: [f]}}
  - {when: {user: refuse}, reply: {refusal: No.}}
  - {when: {user: filter}, reply: {text: A, finish: content_filter}}
  - {when: {user: custom}, reply: {calls: [{name: g, input: x}]}}
  - {when: {user: call}, reply: {calls: [f, f]}}
otherwise: auto
"""
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}
FUNCTION = {"name": "f", "parameters": SCHEMA, "strict": True}
FORMAT = {"name": "x", "schema": SCHEMA}
DOCUMENT = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "One. Two."}}


def said(content):
    return [{"role": "user", "content": content}]


def chat(vendor):
    tools = [{"type": "function", "function": FUNCTION}]
    yield from ({"messages": said(word), "tools": tools} for word in ["hello", "call", *vendor("think", "refuse")])
    for more in vendor(
        {"n": 2, "logprobs": True, "top_logprobs": 2},
        {"stop": "auto"},
        {"response_format": {"type": "json_schema", "json_schema": FORMAT}},
    ):
        yield {"messages": said("hello"), **more}


def responses(vendor):
    tools = [{"type": "function", **FUNCTION}, {"type": "custom", "name": "g"}]
    for word in ["hello", "call", "custom", *vendor("think", "refuse", "filter")]:
        yield {"input": word, "tools": tools}
    for more in [
        {"tools": tools, "tool_choice": {"type": "custom", "name": "g"}, "instructions": "x", "temperature": 1},
        {"text": {"format": {"type": "json_object"}}, "reasoning": {"effort": "low"}, "metadata": {"a": "b"}},
        *vendor(
            {"max_output_tokens": 16},
            {"text": {"format": {"type": "json_schema", **FORMAT}}},
            {"tools": [{"type": "web_search"}]},
        ),
    ]:
        yield {"input": "json", **more}


def messages(vendor):
    base = {"max_tokens": 2000, "tools": [{"name": "f", "input_schema": SCHEMA}], "messages": said("hello")}
    for content in ["hello", "call", *vendor("refuse", [{**DOCUMENT, "citations": {"enabled": True}}])]:
        yield base | {"messages": said(content)}
    for more in vendor(
        {"messages": said("think"), "thinking": {"type": "enabled", "budget_tokens": 1024}},
        {"system": [{"type": "text", "text": "x" * 5000, "cache_control": {"type": "ephemeral"}}]},
        {"stop_sequences": ["auto"]},
        {"max_tokens": 2},
    ):
        yield base | more


def main(url, persona):
    def vendor(*cases):
        return cases if persona == "vendors" else ()

    options = {"api_key": "sk-live-example", "max_retries": 0, "timeout": 60, "_strict_response_validation": True}
    parsed = 0
    with openai.OpenAI(base_url=f"{url}/v1", **options) as gpt, anthropic.Anthropic(base_url=url, **options) as claude:
        for api, cases in ((gpt.chat.completions, chat), (gpt.responses, responses), (claude.messages, messages)):
            for case in cases(vendor):
                api.create(model="moses", **case)
                with api.stream(model="moses", **case) as stream:
                    parsed += 1 + len(list(stream))
        for client in (gpt, claude):
            parsed += len([*client.models.list(), client.models.retrieve("moses")])
        claude.messages.count_tokens(model="moses", messages=said("hello"))
        for model in vendor("moses"):
            gpt.embeddings.create(model=model, input=["a", "b"], encoding_format="float")
    print(f"openai {openai.__version__}, anthropic {anthropic.__version__}: {parsed} objects")
    return parsed


if __name__ == "__main__":
    main(*sys.argv[1:])
