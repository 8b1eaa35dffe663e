"""Pydantic AI's agent."""

import asyncio
from typing import Any

from job_loop import MAX_STEPS, Json, result, serve, text_of
from pydantic_ai import Agent, StructuredDict, Tool, UsageLimits
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

LOOP = asyncio.Runner()


class Conversation:
    def __init__(self, job: Json) -> None:
        self.job, root, key = job, job["base_url"], job["api_key"]
        self.history: list[Any] = []
        if job["api"] == "messages":
            self.model = AnthropicModel(job["model"], provider=AnthropicProvider(base_url=root, api_key=key))
        else:
            model_class = OpenAIChatModel if job["api"] == "chat" else OpenAIResponsesModel
            self.model = model_class(job["model"], provider=OpenAIProvider(base_url=root + "/v1", api_key=key))
        self.calls: list[tuple[str, Any]] = []
        self.tools = [self._tool(**tool) for tool in job.get("tools", [])]

    def _tool(self, name: str, description: str, parameters: Json) -> Any:
        async def run(**arguments: Any) -> Any:
            self.calls.append((name, arguments))
            return self.job["tool_result"]

        return Tool.from_schema(run, name, description, parameters)

    def say(self, text: str) -> Json:
        return LOOP.run(self._one_request(text) if self.job["kind"] == "reply" else self._run_agent(text))

    async def _one_request(self, text: str) -> Json:
        messages = [ModelRequest.user_text_prompt(text)]
        offered = ModelRequestParameters(function_tools=[tool.tool_def for tool in self.tools])
        if self.job["stream"]:
            async with model_request_stream(self.model, messages, model_request_parameters=offered) as stream:
                async for _ in stream:
                    pass
                reply = stream.get()
        else:
            reply = await model_request(self.model, messages, model_request_parameters=offered)
        calls = [(call.tool_name, call.args_as_json_str()) for call in reply.tool_calls]
        return result(reply.text, calls, reply.finish_reason or reply.state)

    async def _run_agent(self, text: str) -> Json:
        output_type = StructuredDict(self.job["schema"]) if "schema" in self.job else str
        agent = Agent(self.model, tools=self.tools, output_type=output_type)
        settings: Json = {"message_history": self.history, "usage_limits": UsageLimits(request_limit=MAX_STEPS)}
        # With a handler for its events, the agent streams.
        run = await agent.run(text, event_stream_handler=_read_all if self.job["stream"] else None, **settings)
        self.history = run.all_messages()
        return result(text_of(run.output), self.calls, run.response.finish_reason or run.response.state)


async def _read_all(context: Any, events: Any) -> None:
    async for _ in events:
        pass


serve(dict.fromkeys(("chat", "responses", "messages"), Conversation))
