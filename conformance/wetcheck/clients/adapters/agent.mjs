// What the two coding agents share: an empty home and folder for each job, and the harmless tools.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { offerTools } from "./harmless_tools.mjs";
import { jsonLines } from "./job_loop.mjs";

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

export class Agent {
  static alwaysStreams = true;

  constructor(job) {
    // The adapter's own home is a temporary folder, which wetcheck removes.
    const place = mkdtempSync(join(homedir(), "job-"));
    Object.assign(this, { job, home: join(place, "home"), folder: join(place, "work"), turns: 0 });
    for (const path of [this.home, this.folder]) mkdirSync(path);
    this.toolsUrl = job.tools?.length && offerTools(job);
  }

  // Runs the agent's launcher with the prompt as its input, and gives the events that it printed.
  async run(launcher, options, variables, prompt) {
    const env = { ...process.env, HOME: this.home, USERPROFILE: this.home, ...variables };
    const child = spawn(process.execPath, [beside(launcher), ...options], { cwd: this.folder, env });
    const [complaint, closed] = [text(child.stderr), once(child, "close")];
    child.stdin.on("error", () => {}).end(prompt);
    const events = [];
    for await (const event of jsonLines(child.stdout)) events.push(event);
    await closed;
    if (!events.length) throw new Error((await complaint).trim().slice(-500));
    this.turns++;
    return events;
  }
}
