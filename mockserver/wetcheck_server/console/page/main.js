// Signs in and out, and connects the page's fixed controls to their actions.

import { asFailure, ask } from "./api.js";
import { drawCountdowns } from "./desk.js";
import { $ } from "./dom.js";
import { deleteAllDrafts, savedDrafts } from "./drafts.js";
import { draw } from "./draw.js";
import { showPage } from "./history.js";
import { writeReply } from "./keyboard.js";
import { choose, goLive } from "./live.js";
import { hear } from "./news.js";
import { forgetRequests, openNext } from "./queue.js";
import { changed, events, notify, onHistory, state } from "./state.js";

const TYPING_PAUSE_MILLISECONDS = 200;

function enter(/** @type {{name?: string, models: string[]} | null} */ session) {
  state.session = session?.name ? { name: session.name, models: session.models } : null;
  if (state.session) goLive(hear);
  changed();
}

async function signIn(/** @type {SubmitEvent} */ event) {
  event.preventDefault();
  if (state.signingIn) return;
  const [name, password] = [$("[name=operator]").value, $("[name=password]")];
  Object.assign(state, { signingIn: true, signInProblem: "" });
  changed();
  try {
    await ask("GET", "session"); // a restart of the server since the page loaded has changed the CSRF token
    const session = await ask("POST", "session", { name, password: password.value });
    localStorage.setItem("name", name);
    password.value = "";
    forgetRequests();
    enter(session);
  } catch (error) {
    state.signInProblem = asFailure(error).message;
    password.focus();
    password.select();
  }
  state.signingIn = false;
  changed();
}

async function signOut() {
  if (savedDrafts().length && !confirm("Signing out discards your unsent drafts. Sign out?")) return;
  // If only the answer was lost, the session is gone all the same.
  const session = await ask("DELETE", "session")
    .catch(() => ask("GET", "session"))
    .catch(() => null);
  if (!session || session.name) {
    const doubt = session ? "You are still signed in" : "You may still be signed in";
    return notify(`Signing out failed, as the server did not answer. ${doubt}, and your drafts are kept.`, signOut);
  }
  deleteAllDrafts();
  sessionStorage.clear();
  location.reload();
}

function changeChoice(/** @type {Partial<typeof state.choice>} */ change) {
  choose(change);
  if (state.open) changed();
  else openNext();
}

function showView() {
  if (onHistory()) showPage();
  writeReply();
}

function clearConfirmation() {
  if (!state.confirmation) return;
  state.confirmation = "";
  changed();
}

let searchTimer = 0;
$("#history-search").oninput = () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => showPage([""], $("#history-search").value), TYPING_PAUSE_MILLISECONDS);
};
$("#older").onclick = () => showPage([...state.history.starts, `${state.history.older}`]);
$("#newer").onclick = () => showPage(state.history.starts.slice(0, -1));
$("#sign-in").onsubmit = signIn;
$("#sign-out").onclick = signOut;
$("#show-keys").onclick = () => /** @type {HTMLDialogElement} */ ($("#keys")).showModal();
$("#presence").onclick = () => changeChoice({ online: !state.choice.online });
$("#models").onchange = () => {
  const boxes = [...$("#models").querySelectorAll("input")];
  changeChoice({ skipped: boxes.filter((box) => !box.checked).map((box) => box.value) });
};
addEventListener("hashchange", showView);
for (const type of ["click", "input"]) addEventListener(type, clearConfirmation);
events.addEventListener("change", draw);
setInterval(drawCountdowns, 250);

if (!isSecureContext) state.signInProblem = "Off loopback the console needs HTTPS. Use a TLS proxy or an SSH tunnel.";
enter(await ask("GET", "session").catch(() => null));
