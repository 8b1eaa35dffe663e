"""`ai_client`, which comes with wetcheck."""

from typing import Any

from job_loop import Json, result, serve

from ai_client import anthropic, openai


class Chat:
    def __init__(self, job: Json) -> None:
        self.client, self.stream = openai.Client(job["base_url"] + "/v1", job["api_key"]), job["stream"]
        tools = [openai.Tool.of(**tool) for tool in job.get("tools", [])]
        self.request = openai.CreateChatCompletionRequest(model=job["model"], messages=[], tools=tools or None)
        if "schema" in job:
            wanted = {"name": "answer", "schema": job["schema"], "strict": True}
            self.request.response_format = {"type": "json_schema", "json_schema": wanted}

    def say(self, text: str) -> Json:
        return self._send([openai.Message.user(text)])

    def answer_calls(self, text: str) -> Json:
        return self._send([openai.Message.tool(call.id, text) for call in self.calls])

    def _send(self, messages: list[openai.Message]) -> Json:
        self.request.messages += messages
        reply = openai.add_up(self.client.chat_stream(self.request)) if self.stream else self.client.chat(self.request)
        choice: Any = reply.choices[0]
        self.request.messages.append(choice.message)
        self.calls: list[Any] = choice.message.tool_calls or []
        calls = [(call.function.name, call.function.arguments) for call in self.calls]
        return result(choice.message.content, calls, choice.finish_reason)


class Messages:
    def __init__(self, job: Json) -> None:
        self.client, self.stream = anthropic.Client(job["base_url"], job["api_key"]), job["stream"]
        tools = [anthropic.Tool.of(t["name"], t["description"], t["parameters"]) for t in job.get("tools", [])]
        self.request = anthropic.CreateMessageParams(
            model=job["model"], max_tokens=1024, messages=[], tools=tools or None
        )
        if "schema" in job:
            self.request.output_config = {"format": {"type": "json_schema", "schema": job["schema"]}}

    def answer_calls(self, text: str) -> Json:
        return self.say([anthropic.ContentBlock.tool_result(call.id, text) for call in self.calls])

    def say(self, content: str | list[anthropic.ContentBlock]) -> Json:
        client, request = self.client, self.request
        request.messages.append(anthropic.InputMessage.user(content))
        message = anthropic.add_up(client.messages_stream(request)) if self.stream else client.messages(request)
        request.messages.append(anthropic.InputMessage.assistant(message.content))
        self.calls: list[Any] = message.tool_uses()
        return result(message.text(), [(call.name, call.input) for call in self.calls], message.stop_reason)


serve({"chat": Chat, "messages": Messages})
