// The live connection, and the presence lease that lasts as long as it does.

import { ask } from "./api.js";
import { answersAs, changed, events, state, wantsRequests } from "./state.js";

const RETRY_MILLISECONDS = 1000;
// The server asks for a renewal every 10 s, and a lease lasts for 30 s.
const SILENCE_MILLISECONDS = 22_000;
const LEASE_MILLISECONDS = 30_000;

/** @type {(news: News) => void} */
let onNews;
/** @type {WebSocket | undefined} */
let socket;
let seat = "";
let renewal = Promise.resolve();
let watchdog = 0;
let leaseTimer = 0;
let viewing = /** @type {string | null} */ (null);

function watch(milliseconds = SILENCE_MILLISECONDS, then = lose) {
  clearTimeout(watchdog);
  watchdog = setTimeout(then, milliseconds);
}

function leaseEnds() {
  state.presence = "Offline";
  changed();
}

/** One at a time, so that an older renewal cannot overtake the operator's latest choice. */
function renew() {
  const asked = seat;
  renewal = renewal.then(async () => {
    if (!seat || seat !== asked || !state.session) return;
    const [online, all, began] = [wantsRequests(), state.session.models, Date.now()];
    const presence = { online, models: all.every(answersAs) ? null : all.filter(answersAs), viewing };
    const renewed = await ask("PUT", `seats/${seat}`, presence).catch(() => null);
    if (seat !== asked) return;
    if (!renewed) return lose();
    Object.assign(state, { presence: online ? "Online" : "Offline", connectionLost: false });
    clearTimeout(leaseTimer);
    leaseTimer = setTimeout(leaseEnds, began + LEASE_MILLISECONDS - Date.now());
    changed();
  });
}

/** Does not wait for the close to be confirmed, which on a silent network takes minutes. */
function disconnect() {
  if (socket) socket.onmessage = socket.onclose = null;
  socket?.close();
  socket = undefined;
  seat = "";
  clearTimeout(watchdog);
}

function lose() {
  disconnect();
  if (!state.connectionLost) state.presence = "Reconnecting";
  Object.assign(state, { connectionLost: true, colleagues: [] });
  watch(RETRY_MILLISECONDS, reconnect);
  changed();
}

async function reconnect() {
  const session = await ask("GET", "session").catch(() => null);
  if (socket || !state.session) return;
  if (!session) return lose();
  state.session = session.name ? session : null;
  changed();
  if (state.session) connect();
}

function connect() {
  disconnect();
  socket = new WebSocket(new URL("api/live", location.href.replace(/^http/, "ws")));
  watch();
  socket.onclose = lose;
  socket.onmessage = ({ data }) => {
    const news = /** @type {News} */ (JSON.parse(data));
    watch();
    if (news.type === "hello") seat = news.seat;
    onNews(news);
    if (news.type === "hello" || news.type === "renew") renew();
  };
}

export function goLive(/** @type {typeof onNews} */ listener) {
  onNews = listener;
  Object.assign(state, { presence: "Connecting", connectionLost: false });
  connect();
}

export function choose(/** @type {Partial<typeof state.choice>} */ change) {
  state.choice = { ...state.choice, ...change };
  sessionStorage.setItem("presence", JSON.stringify(state.choice));
  renew();
}

events.addEventListener("change", () => {
  if (!state.session) return disconnect();
  const open = state.open?.summary.id ?? null;
  if (open === viewing) return;
  viewing = open;
  renew();
});
// A page that the browser keeps for its Back button must not keep the seat.
addEventListener("pagehide", disconnect);
addEventListener("pageshow", ({ persisted }) => persisted && state.session && lose());
