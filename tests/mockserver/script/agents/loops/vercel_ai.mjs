import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const getWeather = tool({
  description: "The forecast for a city.",
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => `rain in ${city}`,
});

const [named, ...questions] = process.argv.slice(2);
const [vendor, name] = named.split(":");
const settings = { model: { anthropic, openai }[vendor](name), system: "Be brief.", tools: { get_weather: getWeather } };
for (const generate of [generateText, streamText]) {
  const messages = [];
  for (const question of questions) {
    messages.push({ role: "user", content: question });
    const result = await generate({ ...settings, messages, stopWhen: stepCountIs(5) });
    console.log(await result.text);
    messages.push(...((await result.responseMessages) ?? (await result.response).messages));
  }
}
