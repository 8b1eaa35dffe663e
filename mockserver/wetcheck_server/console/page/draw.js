// Makes the page show the state. It changes only what differs, so that focus, scrolling and a selection stay.

import { drawDesk } from "./desk.js";
import { $, button, element, fill, isStale, keyed, setText } from "./dom.js";
import { drawHistory } from "./history_view.js";
import { answersAs, changed, onHistory, queued, state } from "./state.js";

function drawSignIn() {
  const form = $("#sign-in");
  form.hidden = state.session !== null;
  setText($("#sign-in-problem"), state.signInProblem);
  $("button", form).disabled = state.signingIn || !isSecureContext;
  if (!isStale(form, form.hidden) || form.hidden) return;
  const name = $("[name=operator]");
  name.value = localStorage.getItem("name") ?? "";
  (name.value ? $("[name=password]") : name).focus();
}

function drawPresence(/** @type {string[]} */ models) {
  const [pill, count] = [$("#presence"), queued().length];
  setText(pill, state.presence);
  pill.ariaChecked = `${state.presence === "Online"}`;
  setText(
    $("#connection"),
    state.connectionLost ? "The server does not answer, so callers cannot reach you. Trying again." : "",
  );
  setText($("#count"), `${count}`);
  $("#count").hidden = !count;
  keyed($("#models div"), models, (value) =>
    element("label.check", {}, element("input", { type: "checkbox", value, checked: answersAs(value) }), value),
  );
  const online = new Set(state.colleagues.filter(({ presence }) => presence.online).map(({ name }) => name));
  setText($("#colleagues"), online.size ? `Also online: ${[...online].join(", ")}` : "");
}

function drawNotices() {
  setText($("#toast"), state.confirmation);
  if (!isStale($("#notices"), ...state.notices.values())) return;
  const notices = [...state.notices].map(([about, text]) => {
    const dismiss = () => state.notices.delete(about) && changed();
    return element("div.row", { role: "alert" }, element("span.grow", {}, text), button("Dismiss", dismiss));
  });
  fill($("#notices"), notices);
}

export function draw() {
  drawSignIn();
  drawNotices();
  $("#app").hidden = !state.session;
  if (!state.session) return;
  $("#sign-out").title = `Signed in as ${state.session.name}`;
  $("#desk").hidden = onHistory();
  $("#history").hidden = !onHistory();
  $("#to-desk").ariaCurrent = `${!onHistory()}`;
  $("#to-history").ariaCurrent = `${onHistory()}`;
  drawPresence(state.session.models);
  drawDesk();
  drawHistory();
}
