"""LangChain's chat models for OpenAI and Anthropic."""

from typing import Any

from job_loop import Json, result, serve, text_of
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI


class Conversation:
    def __init__(self, job: Json) -> None:
        self.job, settings = job, {"model": job["model"], "api_key": job["api_key"]}
        self.messages: list[Any] = []
        if job["api"] == "messages":
            self.model = ChatAnthropic(base_url=job["base_url"], **settings)
        else:
            uses_responses = job["api"] == "responses"
            self.model = ChatOpenAI(base_url=job["base_url"] + "/v1", use_responses_api=uses_responses, **settings)
        if job.get("tools"):
            self.model = self.model.bind_tools([{"type": "function", "function": tool} for tool in job["tools"]])

    def say(self, text: str) -> Json:
        if "schema" in self.job:
            schema = {"title": "answer", "description": "The answer.", **self.job["schema"]}
            return result(text_of(self.model.with_structured_output(schema).invoke(text)), [], None)
        return self._send([HumanMessage(text)])

    def answer_calls(self, text: str) -> Json:
        return self._send([ToolMessage(text, tool_call_id=call["id"]) for call in self.messages[-1].tool_calls])

    def _send(self, messages: list[Any]) -> Json:
        self.messages += messages
        if self.job["stream"]:
            first, *rest = self.model.stream(self.messages)
            message = first + rest
        else:
            message = self.model.invoke(self.messages)
        self.messages.append(message)
        if message.invalid_tool_calls:
            raise ValueError(f"invalid_tool_calls: {message.invalid_tool_calls}")
        about = message.response_metadata | (message.response_metadata.get("incomplete_details") or {})
        reason = next(filter(None, map(about.get, ("reason", "finish_reason", "stop_reason", "status"))), None)
        return result(str(message.text), [(call["name"], call["args"]) for call in message.tool_calls], reason)


serve(dict.fromkeys(("chat", "responses", "messages"), Conversation))
