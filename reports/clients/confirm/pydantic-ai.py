import json
import sys

from pydantic_ai.direct import model_request_stream_sync
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

provider = {"chat": "openai-chat", "responses": "openai-responses", "messages": "anthropic"}[sys.argv[2]]
tools = [ToolDefinition(name=t["name"], parameters_json_schema=t["parameters"]) for t in json.loads(sys.argv[1])]
messages, offered = [ModelRequest.user_text_prompt("Hi")], ModelRequestParameters(function_tools=tools)
with model_request_stream_sync(f"{provider}:m", messages, model_request_parameters=offered) as stream:
    list(stream)
    print(f"finish_reason={stream.response.finish_reason}, state={stream.response.state}")
