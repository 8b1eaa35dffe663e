// The official Anthropic library for Node.
import Anthropic from "@anthropic-ai/sdk";
import { result, serve } from "./job_loop.mjs";

class Messages {
  constructor(job) {
    [this.api, this.stream] = [new Anthropic({ baseURL: job.base_url, apiKey: job.api_key }).messages, job.stream];
    this.request = {
      model: job.model,
      max_tokens: 1024,
      messages: [],
      tools: job.tools?.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
      output_config: job.schema && { format: { type: "json_schema", schema: job.schema } },
    };
  }
  answerCalls = (content) => this.say(this.calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content })));

  async say(content) {
    const { api, request } = this;
    request.messages.push({ role: "user", content });
    const message = await (this.stream ? api.stream(request).finalMessage() : api.create(request));
    request.messages.push({ role: "assistant", content: message.content });
    this.calls = message.content.filter((block) => block.type === "tool_use");
    const text = message.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    return result(
      text,
      this.calls.map((call) => [call.name, call.input]),
      message.stop_reason,
    );
  }
}

await serve({ messages: Messages });
