// What the server sends, and what the page keeps. The browser never loads this file.

/** A caller's JSON Schema, which may hold anything. */
// biome-ignore lint/suspicious/noExplicitAny: its form is the caller's choice
type Schema = any;

interface JSON {
  rawJSON(text: string): unknown;
}

type Picture = { media_type?: string; data?: string; url?: string };
type Attachment = { media_type: string; data: string; title?: string };
type Named = { name: string; namespace?: string | null };
type Call = Named & { id?: string; arguments?: string; input?: string };
type Message = {
  role: string;
  text: string;
  images?: Picture[];
  documents?: Attachment[];
  calls?: Call[];
  order?: (number | "image" | "document" | "call")[];
  call_id?: string;
  is_error?: boolean;
};
type Tool = Named & {
  kind: "function" | "custom";
  description: string;
  parameters: Schema;
  strict: boolean;
  format: { syntax?: string; definition?: string } | null;
  namespace_description: string | null;
};
type ModelRequest = {
  model: string;
  api: string;
  messages: Message[];
  tools: Tool[];
  tool_choice: string | { name: string };
  parallel_tool_calls: boolean;
  max_tokens: number | null;
  effort: string | null;
  json_output: boolean;
  output_schema: Schema;
  max_calls: number;
  text_with_calls: boolean;
};
type Submission = { text?: string; calls?: Call[] };
type Reply = { text: string | null; calls: Call[]; refusal: string | null; finish: string };
type Ending = { outcome: string; source?: string | null; reply?: Reply | null };
type Row = Ending & { number: number; model: string; preview: string; accepted_at: number };
type Exchange = Row & { id: string; key_id: string; request: ModelRequest; error: string | null; ended_at: number };

/** A seeded server repeats an `id`, but never a `handle`. Requests with equal messages have one `fingerprint`. */
type Summary = { id: string; handle: string; fingerprint: string; model: string; api: string; preview: string };
type Arrival = Summary & { seconds_left: number };
type Colleague = { name: string; presence: { online: boolean; viewing: string | null } };
type News =
  | { type: "hello"; seat: string; waiting: Arrival[] }
  | { type: "arrived"; request: Arrival }
  | ({ type: "ended"; handle: string } & Ending)
  | { type: "colleagues"; colleagues: Colleague[] }
  | { type: "renew" | "history" };

type DraftCall = Named & { kind: Tool["kind"]; text: string; crlf?: boolean; edited?: boolean };
type Draft = { mode: "text" | "calls"; text: string; calls: DraftCall[] };
/** A reply or a decline that has left the page, and of which the page does not know yet what became. */
type Attempt = { action: "reply" | "decline"; body: Submission; name: string };
type Saved = Draft & { request: Summary; ending?: string; attempt?: Attempt; savedAt?: number };

/** A request, with all that the page knows about it. */
type Item = {
  summary: Summary;
  waits: boolean;
  deadline: number;
  /** Why it no longer waits, in words, once that is known. */
  ending?: string;
  request?: ModelRequest;
  draft: Draft;
  /** Whether the operator has changed the draft. Until then it is only a starting point, and is not saved. */
  touched: boolean;
  /** Whether the draft is another tab's, and unchanged here. */
  borrowed?: boolean;
  attempt?: Attempt;
  sending?: boolean;
  /** `call` is the index of the call at fault, and `selection` the place of the fault in its text. */
  problem?: { message: string; call?: number; selection?: number[] };
  /** An earlier request whose draft was taken over, and the draft that this replaced while that can be undone. */
  reused?: { from: Item; replaced?: Draft };
};
