"""The official OpenAI library for Python."""

from typing import Any

from job_loop import Json, result, serve
from openai import OpenAI


class Chat:
    def __init__(self, job: Json) -> None:
        self.client, self.stream = OpenAI(base_url=job["base_url"] + "/v1", api_key=job["api_key"]), job["stream"]
        self.messages: list[Any] = []
        self.request: Json = {"model": job["model"], "messages": self.messages}
        if job.get("tools"):
            self.request["tools"] = [{"type": "function", "function": tool} for tool in job["tools"]]
        if "schema" in job:
            wanted = {"name": "answer", "schema": job["schema"], "strict": True}
            self.request["response_format"] = {"type": "json_schema", "json_schema": wanted}

    def say(self, text: str) -> Json:
        return self._send([{"role": "user", "content": text}])

    def answer_calls(self, text: str) -> Json:
        calls = self.messages[-1].tool_calls
        return self._send([{"role": "tool", "tool_call_id": call.id, "content": text} for call in calls])

    def _send(self, messages: list[Json]) -> Json:
        self.messages += messages
        if self.stream:
            with self.client.chat.completions.stream(**self.request) as stream:
                choice: Any = stream.get_final_completion().choices[0]
        else:
            choice = self.client.chat.completions.create(**self.request).choices[0]
        self.messages.append(choice.message)
        calls = [(call.function.name, call.function.arguments) for call in choice.message.tool_calls or []]
        return result(choice.message.content, calls, choice.finish_reason)


class Responses:
    def __init__(self, job: Json) -> None:
        self.client, self.stream = OpenAI(base_url=job["base_url"] + "/v1", api_key=job["api_key"]), job["stream"]
        self.items: list[Any] = []
        self.request: Json = {"model": job["model"], "input": self.items}
        if job.get("tools"):
            self.request["tools"] = [{"type": "function", **tool} for tool in job["tools"]]
        if "schema" in job:
            wanted = {"type": "json_schema", "name": "answer", "schema": job["schema"], "strict": True}
            self.request["text"] = {"format": wanted}

    def say(self, text: str) -> Json:
        return self._send([{"role": "user", "content": text}])

    def answer_calls(self, text: str) -> Json:
        return self._send([{"type": "function_call_output", "call_id": c.call_id, "output": text} for c in self.calls])

    def _send(self, items: list[Json]) -> Json:
        self.items += items
        if self.stream:
            with self.client.responses.stream(**self.request) as stream:
                response: Any = stream.get_final_response()
        else:
            response = self.client.responses.create(**self.request)
        self.items += response.output
        self.calls: list[Any] = [item for item in response.output if item.type == "function_call"]
        reason = response.incomplete_details.reason if response.incomplete_details else response.status
        return result(response.output_text, [(call.name, call.arguments) for call in self.calls], reason)


serve({"chat": Chat, "responses": Responses})
