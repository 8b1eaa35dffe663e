import json
import sys

from anthropic import Anthropic

tools = [{"name": tool["name"], "input_schema": tool["parameters"]} for tool in json.loads(sys.argv[1])]
messages = [{"role": "user", "content": "Hi"}]
with Anthropic().messages.stream(model="m", max_tokens=1024, messages=messages, tools=tools) as stream:
    print(f"stop_reason={stream.get_final_message().stop_reason}")
