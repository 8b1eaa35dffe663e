"""The official Anthropic library for Python."""

from typing import Any

from anthropic import Anthropic
from job_loop import Json, result, serve


class Messages:
    def __init__(self, job: Json) -> None:
        self.client, self.stream = Anthropic(base_url=job["base_url"], api_key=job["api_key"]), job["stream"]
        self.messages: list[Json] = []
        self.request: Json = {"model": job["model"], "max_tokens": 1024, "messages": self.messages}
        if job.get("tools"):
            self.request["tools"] = [
                {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
                for tool in job["tools"]
            ]
        if "schema" in job:
            self.request["output_config"] = {"format": {"type": "json_schema", "schema": job["schema"]}}

    def answer_calls(self, text: str) -> Json:
        return self.say([{"type": "tool_result", "tool_use_id": call.id, "content": text} for call in self.calls])

    def say(self, content: str | list[Json]) -> Json:
        self.messages.append({"role": "user", "content": content})
        if self.stream:
            with self.client.messages.stream(**self.request) as stream:
                message: Any = stream.get_final_message()
        else:
            message = self.client.messages.create(**self.request)
        self.messages.append({"role": "assistant", "content": message.content})
        self.calls: list[Any] = [block for block in message.content if block.type == "tool_use"]
        text = "".join(block.text for block in message.content if block.type == "text")
        return result(text, [(call.name, call.input) for call in self.calls], message.stop_reason)


serve({"messages": Messages})
