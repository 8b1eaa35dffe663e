import { spawnSync } from "node:child_process";

const options = ["--print", "--restricted", "--tools=", "--strict-mcp-config", "--model=m", "Hi"];
const env = { ...process.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1" };
const launcher = `${process.cwd()}/node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs`;
console.log(`status=${spawnSync(process.execPath, [launcher, ...options], { env, cwd: env.HOME }).status}`);
