// The adapter protocol, for the Node adapters.

export const MAX_STEPS = 4;

const LENGTH = ["length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"];
const BROKEN = ["error", "failed", "incomplete", "interrupted"];
const FILTERED = ["content_filter", "content-filter", "refusal"];

// A call is its name and its arguments. `reason` is the library's word for why the reply ended.
export function result(text, calls, reason) {
  if (BROKEN.includes(reason)) throw new Error(`the reply ended with \`${reason}\``);
  const whole = calls.length ? "calls" : "stop";
  return {
    text: text ?? "",
    calls: calls.map(([name, given]) => ({
      name,
      arguments: typeof given === "string" ? given : JSON.stringify(given),
    })),
    finish: LENGTH.includes(reason) ? "length" : FILTERED.includes(reason) ? "filtered" : whole,
  };
}

// Node's own readline would also split a line at U+2028.
export async function* jsonLines(stream) {
  let rest = "";
  for await (const piece of stream.setEncoding("utf8")) {
    const lines = (rest + piece).split("\n");
    rest = lines.pop();
    yield* lines.filter(Boolean).map((line) => JSON.parse(line));
  }
}

// For each API, a class with `say(text)`. Unless it runs tools itself, it also has `answerCalls(text)`.
export async function serve(conversations) {
  for await (const job of jsonLines(process.stdin)) {
    const done = await run(job, conversations[job.api]).catch((error) => ({
      error: `${error?.name ?? "Error"}: ${error?.message ?? JSON.stringify(error)}`.toWellFormed(),
    }));
    process.stdout.write(`${JSON.stringify(done)}\n`);
  }
}

async function run(job, Conversation) {
  if (!Conversation || (Conversation.alwaysStreams && !job.stream)) return { unsupported: true };
  const conversation = new Conversation(job);
  let reply = await conversation.say(job.user);
  if (job.kind === "second_turn") reply = await conversation.say(job.again);
  if (job.kind === "tool_loop" && conversation.answerCalls) {
    const made = [];
    for (let step = 1; step < MAX_STEPS && reply.calls.length; step++) {
      made.push(...reply.calls);
      reply = await conversation.answerCalls(job.tool_result);
    }
    reply.calls.unshift(...made);
  }
  return reply;
}
