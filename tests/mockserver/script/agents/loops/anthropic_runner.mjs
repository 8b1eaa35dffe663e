import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { z } from "zod";

const getWeather = betaZodTool({
  name: "get_weather",
  description: "The forecast for a city.",
  inputSchema: z.object({ city: z.string() }),
  run: ({ city }) => `rain in ${city}`,
});

const [model, ...questions] = process.argv.slice(2);
for (const stream of [false, true]) {
  let history = [];
  for (const question of questions) {
    const messages = [...history, { role: "user", content: question }];
    const settings = { model, max_tokens: 1024, system: "Be brief.", tools: [getWeather], messages, stream };
    const runner = new Anthropic().beta.messages.toolRunner(settings);
    console.log((await runner).content[0].text);
    history = runner.params.messages;
  }
}
