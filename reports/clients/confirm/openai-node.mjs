import OpenAI from "openai";

const tools = JSON.parse(process.argv[1]).map((tool) => ({ type: "function", ...tool }));
const response = await new OpenAI().responses.stream({ model: "m", input: "Hi", tools }).finalResponse();
console.log(`status=${response.status}, error=${response.error}`);
