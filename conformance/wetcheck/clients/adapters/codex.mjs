// OpenAI's Codex, as `codex exec`. It has no tool that reaches a shell or a file.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent } from "./agent.mjs";
import { result, serve } from "./job_loop.mjs";

// Each of these offers the model a tool, lets the target change the tools, or calls home.
const OFF =
  `shell_tool unified_exec shell_snapshot view_image code_mode_host multi_agent goals sleep_tool hooks apps plugins
  remote_plugin tool_suggest skill_mcp_dependency_install workspace_dependencies browser_use computer_use image_generation
  api_key_model_discovery model_catalog_lookup daemon_auto_start daemon_updates unbounded_connection_retries`.split(
    /\s+/,
  );

// For a model that it knows, Codex adds tools, one of which runs code. With this list it knows no real model.
const NO_MODEL = {
  slug: "wetcheck-no-model",
  display_name: "",
  base_instructions: "",
  visibility: "none",
  priority: 0,
  shell_type: "disabled",
  supported_in_api: false,
  support_verbosity: false,
  supported_reasoning_levels: [],
  experimental_supported_tools: [],
  truncation_policy: { mode: "bytes", limit: 10000 },
};

// JSON's strings and lists are TOML too.
const toml = (table) =>
  Object.entries(table)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("");

class Codex extends Agent {
  constructor(job) {
    super(job);
    this.settings = join(this.home, ".codex");
    mkdirSync(this.settings);
    const config = {
      model: job.model,
      model_catalog_json: join(this.settings, "models.json"),
      model_provider: "target",
      "model_providers.target.name": "target",
      "model_providers.target.base_url": `${job.base_url}/v1`,
      "model_providers.target.env_key": "TARGET_KEY",
      "model_providers.target.wire_api": "responses",
      sandbox_mode: "read-only",
      approval_policy: "never",
      web_search: "disabled",
      check_for_update_on_startup: false,
      cli_auth_credentials_store: "ephemeral",
      project_doc_max_bytes: 0,
      project_root_markers: [],
      "agents.enabled": false,
      "skills.bundled.enabled": false,
      "skills.include_instructions": false,
      "analytics.enabled": false,
      "feedback.enabled": false,
      "otel.metrics_exporter": "none",
      ...Object.fromEntries(OFF.map((name) => [`features.${name}`, false])),
    };
    const server = this.toolsUrl ? `[mcp_servers.job]\n${toml({ url: this.toolsUrl, required: true })}` : "";
    writeFileSync(join(this.settings, "config.toml"), toml(config) + server);
    writeFileSync(config.model_catalog_json, JSON.stringify({ models: [NO_MODEL] }));
    if (job.schema) writeFileSync(join(this.settings, "schema.json"), JSON.stringify(job.schema));
  }

  async say(prompt) {
    const options = ["exec", "--json", "--strict-config", "--skip-git-repo-check"];
    if (this.job.schema) options.push("--output-schema", join(this.settings, "schema.json"));
    if (this.turns) options.push("resume", "--last");
    // With no execution server, Codex has no machine on which to run a command or to open a file.
    const variables = { CODEX_HOME: this.settings, CODEX_EXEC_SERVER_URL: "none", TARGET_KEY: this.job.api_key };
    const events = await this.run("node_modules/@openai/codex/bin/codex.js", [...options, "-"], variables, prompt);
    const last = events.findLast((event) => event.type.startsWith("turn."));
    if (last?.type !== "turn.completed") throw new Error(last?.error?.message ?? JSON.stringify(events.at(-1)));
    const items = events.filter((event) => event.type === "item.completed").map((event) => event.item);
    const started = events.filter((event) => event.type === "item.started").map((event) => event.item);
    const calls = started
      .filter((item) => item.type === "mcp_tool_call")
      .map((item) => [item.tool, item.arguments ?? {}]);
    return result(items.findLast((item) => item.type === "agent_message")?.text, calls);
  }
}

await serve({ responses: Codex });
