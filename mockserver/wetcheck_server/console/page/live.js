// The live connection, and the presence lease that lasts as long as it does.

import { ask } from "./api.js";
import { byId, element } from "./dom.js";

const RETRY_MILLISECONDS = 1000;

// Kept for the tab, so that a reload does not put a paused operator back online.
const choice = JSON.parse(sessionStorage.getItem("presence")) ?? { online: true, skipped: [] };
let allModels = [];
let seat = null;
let viewing = null;
let renewal = Promise.resolve();

export const answersAs = (model) => !choice.skipped.includes(model);
export const wantsRequests = () => choice.online && allModels.some(answersAs);

function show(state) {
  Object.assign(byId("presence"), { textContent: state, ariaChecked: state === "Online" });
}

// One at a time, so that an older renewal cannot overtake the operator's latest choice.
function renew() {
  renewal = renewal.then(async () => {
    if (!seat) return;
    const online = wantsRequests();
    const models = allModels.every(answersAs) ? null : allModels.filter(answersAs);
    try {
      await ask("PUT", `seats/${seat}`, { online, models, viewing });
      if (seat) show(online ? "Online" : "Offline");
    } catch {
      show("Reconnecting");
      await ask("GET", "session").catch(() => {}); // another tab may have signed in anew, with a new CSRF token
    }
  });
}

export function view(id) {
  if (id === viewing) return;
  viewing = id;
  renew();
}

function connect(handlers) {
  const socket = new WebSocket(new URL("api/live", location.href.replace(/^http/, "ws")));
  socket.onmessage = ({ data }) => {
    const news = JSON.parse(data);
    if (news.type === "hello") seat = news.seat;
    if (news.type === "hello" || news.type === "renew") renew();
    handlers[news.type]?.(news);
  };
  socket.onclose = () => {
    seat = null;
    show("Reconnecting");
    setTimeout(reconnect, RETRY_MILLISECONDS, handlers);
  };
  // A page that the browser keeps for its Back button must not keep the seat.
  addEventListener("pagehide", () => socket.close(), { once: true });
}

async function reconnect(handlers) {
  const session = await ask("GET", "session").catch(() => null);
  if (!session) setTimeout(reconnect, RETRY_MILLISECONDS, handlers);
  else if (session.name) connect(handlers);
  else location.reload();
}

/** `handlers` has a function for each type of news, and `chosen` for a change of the operator's own. */
export function goLive(models, handlers) {
  allModels = models;
  const choose = (change) => {
    sessionStorage.setItem("presence", JSON.stringify(Object.assign(choice, change)));
    renew();
    handlers.chosen();
  };
  const boxes = models.map((model) => element("input", { type: "checkbox", value: model, checked: answersAs(model) }));
  byId("models").append(...boxes.map((box) => element("label.check", {}, box, box.value)));
  byId("models").onchange = () => choose({ skipped: boxes.filter((box) => !box.checked).map((box) => box.value) });
  byId("presence").onclick = () => choose({ online: !choice.online });
  connect(handlers);
}
