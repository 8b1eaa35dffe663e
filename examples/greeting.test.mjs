// Tests with the mock from Vitest. Install `vitest` and `openai`, put `wetcheck` on the path, and run `npx vitest run`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import OpenAI from "openai";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";

let server, url;

async function control(method, path, body) {
  const headers = { Authorization: "Bearer token" };
  const response = await fetch(`${url}/control/${path}`, { method, headers, body: JSON.stringify(body) });
  expect(response.ok, await response.clone().text()).toBe(true);
  return response.json();
}

beforeAll(async () => {
  const options = ["--persona", "vendors", "--port", "0", "--control-token", "token"];
  server = spawn("wetcheck", ["serve", ...options], { stdio: ["ignore", "pipe", "inherit"] });
  [url] = String(await once(server.stdout, "data")).match(/http:\S+/);
}, 60_000);

afterAll(() => server.kill());

// A request that no rule answers fails the test, even if the application swallows the error.
afterEach(async () => {
  const journal = await control("GET", "journal");
  await control("DELETE", "journal");
  expect(journal.mistakes, journal.requests.map((request) => request.error?.message).join("\n")).toBe(0);
});

test("greets", async () => {
  await control("PUT", "rules", { rules: [{ when: { user: "hello" }, reply: "Hi there." }] });
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "any" });

  const response = await client.responses.create({ model: "gpt-5", input: "hello" });

  expect(response.output_text).toBe("Hi there.");
});
