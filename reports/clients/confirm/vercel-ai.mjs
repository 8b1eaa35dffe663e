import { createAnthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { jsonSchema, streamText } from "ai";

const [, listed, api] = process.argv;
const tools = Object.fromEntries(
  JSON.parse(listed).map((tool) => [tool.name, { inputSchema: jsonSchema(tool.parameters) }]),
);
const anthropic = createAnthropic({ baseURL: process.env.OPENAI_BASE_URL });
const model = api === "messages" ? anthropic("m") : openai[api]("m");
const reply = streamText({ model, prompt: "Hi", tools, onError() {} });
for await (const part of reply.fullStream) if (part.type === "error") throw part.error;
console.log(`finishReason=${await reply.finishReason}`);
