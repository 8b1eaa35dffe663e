import json
import sys

import litellm

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": CITY}}]

model, *questions = sys.argv[1:]
for stream in (False, True):
    history = [{"role": "system", "content": "Be brief."}]
    for question in questions:
        history.append({"role": "user", "content": question})
        while True:
            response = litellm.completion(model=model, messages=history, tools=TOOLS, stream=stream)
            message = (litellm.stream_chunk_builder(list(response)) if stream else response).choices[0].message
            history.append(message)
            if not message.tool_calls:
                break
            for call in message.tool_calls:
                city = json.loads(call.function.arguments)["city"]
                history.append({"role": "tool", "tool_call_id": call.id, "content": f"rain in {city}"})
        print(message.content)
