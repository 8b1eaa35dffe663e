import json
import sys

from openai import OpenAI, omit

tools = [{"type": "function", "function": tool} for tool in json.loads(sys.argv[1])] or omit
with OpenAI().chat.completions.stream(model="m", messages=[{"role": "user", "content": "Hi"}], tools=tools) as stream:
    print(f"finish_reason={stream.get_final_completion().choices[0].finish_reason}")
