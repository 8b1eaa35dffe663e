// An MCP server on loopback, with the tools of the current job. Each gives a fixed text, whatever its arguments.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const annotations = { readOnlyHint: true, openWorldHint: false };
let job;

const server = createServer(async (request, response) => {
  const { id, method } = (await json(request).catch(() => null)) ?? {};
  if (id === undefined) return response.writeHead(method ? 202 : 405).end();
  const result = {
    initialize: {
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "job", version: "1" },
    },
    "tools/list": {
      tools: job?.tools.map(({ parameters, ...named }) => ({ ...named, inputSchema: parameters, annotations })),
    },
    "tools/call": { content: [{ type: "text", text: job?.tool_result ?? "Done." }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  response
    .writeHead(200, { "content-type": "application/json" })
    .end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");

// Gives the server's URL.
export function offerTools(current) {
  job = current;
  return `http://127.0.0.1:${server.address().port}/mcp`;
}
