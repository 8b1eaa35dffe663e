// Anthropic's Claude Code, as `claude --print`. It has none of its built-in tools.
import { Agent } from "./agent.mjs";
import { MAX_STEPS, result, serve } from "./job_loop.mjs";

const on = (...names) => Object.fromEntries(names.map((name) => [name, "1"]));
const QUIET = on(
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "DISABLE_TELEMETRY",
  "DISABLE_ERROR_REPORTING",
  "DISABLE_AUTOUPDATER",
);
// It would otherwise look for such files in the folders above its own, and send them to the target.
const NO_FILES = on(
  "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
  "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
  "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS",
);
// Wetware has no thinking and no beta features, so its users turn them off.
const BASIC = on("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "CLAUDE_CODE_DISABLE_THINKING", "DISABLE_PROMPT_CACHING");
const OURS = "mcp__job__";

class ClaudeCode extends Agent {
  async say(prompt) {
    const { job, toolsUrl } = this;
    const options = ["--print", "--restricted", "--tools=", "--disable-slash-commands", "--strict-mcp-config"];
    options.push("--permission-mode=dontAsk", "--output-format=stream-json", "--verbose");
    options.push(`--model=${job.model}`, `--max-turns=${MAX_STEPS}`);
    const servers = { mcpServers: { job: { type: "http", url: toolsUrl } } };
    if (toolsUrl) options.push("--allowed-tools=mcp__job", `--mcp-config=${JSON.stringify(servers)}`);
    if (job.schema) options.push(`--json-schema=${JSON.stringify(job.schema)}`);
    if (this.turns) options.push("--continue");
    if (job.basic) options.push("--bare");
    const target = { ANTHROPIC_BASE_URL: job.base_url, ANTHROPIC_API_KEY: job.api_key };
    const variables = { ...QUIET, ...NO_FILES, ...(job.basic && BASIC), ...target, CLAUDE_CONFIG_DIR: this.home };
    const events = await this.run("node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs", options, variables, prompt);
    const last = events.findLast((event) => event.type === "result");
    if (!last || last.is_error) throw new Error(last?.result ?? last?.errors?.join("; ") ?? "it ended with no result");
    const blocks = events.filter((event) => event.type === "assistant").flatMap((event) => event.message.content);
    const calls = blocks.filter((block) => block.type === "tool_use" && block.name.startsWith(OURS));
    const text = job.schema ? JSON.stringify(last.structured_output ?? null) : last.result;
    return result(
      text,
      calls.map((call) => [call.name.slice(OURS.length), call.input]),
      last.stop_reason,
    );
  }
}

await serve({ messages: ClaudeCode });
