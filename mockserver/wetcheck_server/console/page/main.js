// Signing in and out, the two views, and the keyboard.

import { ask } from "./api.js";
import { showLatest } from "./conversation.js";
import { send, startDesk, writeReply } from "./desk.js";
import { byId } from "./dom.js";
import { allDrafts, discardDraft } from "./drafts.js";
import { showHistory } from "./history.js";

const inView = (selector) => document.querySelector(`main:not([hidden]) ${selector}`);

function step(by) {
  const items = [...inView(".list").querySelectorAll("button")];
  const next = items[items.findIndex(({ ariaCurrent }) => ariaCurrent === "true") + by];
  next?.focus();
  next?.click();
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  r: writeReply,
  c: () => inView(".conversation")?.focus(),
  s: () => inView(".make-rule")?.click(),
  q: () => byId("to-desk").click(),
  h: () => byId("to-history").click(),
  "/": () => inView("input[type=search]")?.focus(),
  "?": () => byId("keys").showModal(),
};

function onKey(event) {
  if (byId("keys").open || event.isComposing) return;
  const modified = event.ctrlKey || event.metaKey;
  const typing = event.target.matches("textarea, input:not([type=checkbox])");
  let action = !typing && !modified && !event.altKey && KEYS[event.key];
  if (event.key === "Escape" && typing) action = () => event.target.blur();
  // A held key must not also send the next request's draft.
  if (event.key === "Enter" && modified && !event.repeat && !byId("desk").hidden) action = send;
  if (!action) return;
  event.preventDefault();
  action();
}

function showView() {
  const history = location.hash === "#history";
  byId("desk").hidden = byId("to-history").ariaCurrent = history;
  byId("history").hidden = byId("to-desk").ariaCurrent = !history;
  if (history) return showHistory();
  // A request that arrived while this view was hidden could be neither scrolled nor focused.
  if (inView(".conversation")) showLatest(inView(".conversation"));
  writeReply();
}

async function signOut() {
  if (allDrafts().length && !confirm("Signing out discards your unsent drafts. Sign out?")) return;
  for (const { request } of allDrafts()) discardDraft(request.id);
  sessionStorage.clear();
  await ask("DELETE", "session").finally(() => location.reload());
}

function enter({ name, models }) {
  byId("sign-in").remove();
  byId("app").hidden = false;
  Object.assign(byId("sign-out"), { onclick: signOut, title: `Signed in as ${name}` });
  byId("show-keys").onclick = KEYS["?"];
  addEventListener("keydown", onKey);
  addEventListener("hashchange", showView);
  startDesk(models);
  showView();
}

function offerSignIn() {
  const form = byId("sign-in");
  const { operator, password } = form.elements;
  form.hidden = false;
  operator.value = localStorage.getItem("name") ?? "";
  (operator.value ? password : operator).focus();
  if (!isSecureContext) {
    byId("sign-in-problem").textContent = "Off loopback the console needs HTTPS. Use a TLS proxy or an SSH tunnel.";
    for (const control of form.elements) control.disabled = true;
  }
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await ask("GET", "session"); // a restart of the server since the page loaded has changed the CSRF token
      const session = await ask("POST", "session", { name: operator.value, password: password.value });
      localStorage.setItem("name", operator.value);
      enter(session);
    } catch (error) {
      byId("sign-in-problem").textContent = error.message;
      password.select();
    }
  };
}

const session = await ask("GET", "session").catch(() => ({}));
if (session.name) enter(session);
else offerSignIn();
