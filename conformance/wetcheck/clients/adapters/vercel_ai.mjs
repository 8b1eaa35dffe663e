// Vercel's AI SDK.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, jsonSchema, Output, stepCountIs, streamText, tool } from "ai";
import { MAX_STEPS, result, serve } from "./job_loop.mjs";

// A reply may name a file by its URL, and the SDK would fetch it for the next request.
const noDownload = async (files) => files.map(() => null);

class Conversation {
  constructor(job) {
    const settings = { baseURL: `${job.base_url}/v1`, apiKey: job.api_key };
    const execute = job.tool_result && (async () => job.tool_result);
    const tools = job.tools?.map(({ name, description, parameters }) => [
      name,
      tool({ description, inputSchema: jsonSchema(parameters), execute }),
    ]);
    this.stream = job.stream;
    this.request = {
      model: job.api === "messages" ? createAnthropic(settings)(job.model) : createOpenAI(settings)[job.api](job.model),
      messages: [],
      tools: tools && Object.fromEntries(tools),
      stopWhen: stepCountIs(execute ? MAX_STEPS : 1),
      output: job.schema && Output.object({ schema: jsonSchema(job.schema) }),
      experimental_download: noDownload,
    };
  }

  async say(content) {
    const { request } = this;
    request.messages.push({ role: "user", content });
    const reply = this.stream ? streamText({ ...request, onError() {} }) : await generateText(request);
    for await (const part of this.stream ? reply.fullStream : []) if (part.type === "error") throw part.error;
    const calls = (await reply.steps).flatMap((step) => step.toolCalls);
    for (const call of calls) if (call.invalid) throw call.error;
    const reason = await reply.finishReason;
    request.messages.push(...(await reply.response).messages);
    const text = request.output ? JSON.stringify(await reply.output) : await reply.text;
    return result(
      text,
      calls.map((call) => [call.toolName, call.input]),
      reason,
    );
  }
}

await serve({ chat: Conversation, responses: Conversation, messages: Conversation });
