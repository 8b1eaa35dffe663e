import json
import sys

from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

tools, api = json.loads(sys.argv[1]), sys.argv[2]
model = ChatAnthropic(model="m") if api == "messages" else ChatOpenAI(model="m", use_responses_api=api == "responses")
first, *rest = model.bind_tools(tools).stream("Hi")
about = (first + rest).response_metadata
print(*(f"{name}={about.get(name)}" for name in ("finish_reason", "stop_reason", "status")), sep=", ")
