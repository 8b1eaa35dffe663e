// The official OpenAI library for Node.
import OpenAI from "openai";
import { result, serve } from "./job_loop.mjs";

const connect = (job) => new OpenAI({ baseURL: `${job.base_url}/v1`, apiKey: job.api_key });
const format = (job) => ({ name: "answer", schema: job.schema, strict: true });

class Chat {
  constructor(job) {
    [this.api, this.stream] = [connect(job).chat.completions, job.stream];
    this.request = {
      model: job.model,
      messages: [],
      tools: job.tools?.map((tool) => ({ type: "function", function: tool })),
      response_format: job.schema && { type: "json_schema", json_schema: format(job) },
    };
  }
  say = (content) => this.send([{ role: "user", content }]);
  answerCalls = (content) => this.send(this.calls.map((call) => ({ role: "tool", tool_call_id: call.id, content })));

  async send(messages) {
    const { api, request } = this;
    request.messages.push(...messages);
    const completion = await (this.stream ? api.stream(request).finalChatCompletion() : api.create(request));
    const { message, finish_reason } = completion.choices[0];
    request.messages.push(message);
    this.calls = message.tool_calls ?? [];
    return result(
      message.content,
      this.calls.map((call) => [call.function.name, call.function.arguments]),
      finish_reason,
    );
  }
}

class Responses {
  constructor(job) {
    [this.api, this.stream] = [connect(job).responses, job.stream];
    this.request = {
      model: job.model,
      input: [],
      tools: job.tools?.map((tool) => ({ type: "function", ...tool })),
      text: job.schema && { format: { type: "json_schema", ...format(job) } },
    };
  }
  say = (content) => this.send([{ role: "user", content }]);
  answerCalls = (output) =>
    this.send(this.calls.map(({ call_id }) => ({ type: "function_call_output", call_id, output })));

  async send(items) {
    const { api, request } = this;
    request.input.push(...items);
    const response = await (this.stream ? api.stream(request).finalResponse() : api.create(request));
    request.input.push(...response.output);
    this.calls = response.output.filter((item) => item.type === "function_call");
    const calls = this.calls.map((call) => [call.name, call.arguments]);
    return result(response.output_text, calls, response.incomplete_details?.reason ?? response.status);
  }
}

await serve({ chat: Chat, responses: Responses });
