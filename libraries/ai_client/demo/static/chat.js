// The page shows what the server has. All that it keeps is the id of the open conversation, in the address.
const $ = (selector, within = document) => within.querySelector(selector);
const openId = () => encodeURIComponent(location.hash.slice(1));
const RECONNECT_MS = 2000;

let csrf = null;
let models = [];
let busy = false;
let view = new AbortController(); // Ends the requests of a conversation that is no longer shown.

async function request(method, path, body, signal) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrf ?? "" };
  const response = await fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
  if (response.ok) return response;
  if (response.status === 401) showSignIn();
  throw new Error(await response.text());
}

const api = async (...args) => (await request(...args)).json();
const explain = (error) => (error instanceof TypeError ? "The chat server is not answering." : error.message);

// Wraps a handler so that its failure is shown.
const shown = (handler, place = "#problem") => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  $(place).textContent = "";
  try {
    await handler(event);
  } catch (error) {
    if (error.name !== "AbortError") $(place).textContent = explain(error);
  }
};

function showSignIn() {
  view.abort();
  csrf = null;
  $("#turns").replaceChildren();
  $("#conversations").replaceChildren();
  document.title = "Chat";
  $("#app").hidden = true;
  $("#sign-in").hidden = false;
  $("#sign-in").password.focus();
}

async function start() {
  ({ csrf } = await api("GET", "session"));
  if (!csrf) return showSignIn();
  $("#sign-in").hidden = true;
  $("#app").hidden = false;
  shown(loadModels)();
  shown(open)();
}

async function loadModels() {
  const listing = await api("GET", "models");
  const chosen = $("#turns").lastElementChild?.dataset.model ?? $("#model").value;
  models = listing.models;
  $("#model").replaceChildren(...models.map((model) => new Option(model.name, model.name, false, model.name === chosen)));
  $("#no-models").hidden = models.length > 0;
  $("#no-models strong").textContent = listing.problem;
  $("#no-models small").textContent = listing.detail ?? "";
  updateComposer();
}

const chosenModel = () => models.find((model) => model.name === $("#model").value);
const answering = () => $("#turns").lastElementChild?.dataset.state === "answering";

function updateComposer() {
  $("#model").hidden = !models.length;
  $("#think-switch").hidden = !chosenModel()?.thinks;
  $("#send").disabled = busy || !chosenModel() || !$("#prompt").value.trim();
  $("#send").hidden = answering();
  $("#stop").hidden = !answering();
}

async function loadSidebar(signal) {
  const links = document.createDocumentFragment();
  let title = "New conversation";
  for (const conversation of await api("GET", "conversations", undefined, signal)) {
    const link = links.appendChild(document.createElement("a"));
    link.href = `#${conversation.id}`;
    link.textContent = link.title = conversation.title;
    if (conversation.id === openId()) {
      link.ariaCurrent = "page";
      title = conversation.title;
    }
  }
  $("#conversations").replaceChildren(links);
  document.title = $("#title").textContent = title;
}

function showProgress(article, { html, thinking, state, problem }) {
  article.dataset.state = state;
  article.ariaBusy = state === "answering";
  $(".answer", article).innerHTML = html; // Rendered by the server, where raw HTML stays text.
  $(".thinking", article).textContent = thinking;
  $("details", article).hidden = !thinking;
  $(".ending span", article).textContent = problem || (state === "stopped" ? "Stopped." : "");
  $(".ending button", article).hidden = state !== "failed";
}

function articleOf(turn) {
  const article = $("#turn").content.firstElementChild.cloneNode(true);
  $(".prompt", article).textContent = turn.prompt;
  $(".speaker", article).textContent = article.dataset.model = turn.model;
  $(".ending button", article).onclick = shown(() => send(turn.prompt));
  showProgress(article, turn);
  return article;
}

async function open() {
  view.abort();
  const { signal } = (view = new AbortController());
  const id = openId();
  toggleSidebar(false);
  $("#rename").hidden = $("#delete").hidden = !id;
  $("#welcome").hidden = Boolean(id);
  let turns = [];
  try {
    await loadSidebar(signal);
    if (id) ({ turns } = await api("GET", `conversations/${id}`, undefined, signal));
  } finally {
    if (!signal.aborted) $("#turns").replaceChildren(...turns.map(articleOf));
  }
  if (models.some((model) => model.name === turns.at(-1)?.model)) $("#model").value = turns.at(-1).model;
  $("#scroller").scrollTop = $("#scroller").scrollHeight;
  updateComposer();
  $("#prompt").focus();
  if (id) await follow(id, signal);
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const complete = (rest + read.value).split("\n");
    rest = complete.pop();
    yield* complete;
  }
}

// Shows the last answer as it grows, and then the title that the model gives to a new conversation.
async function follow(id, signal) {
  const scroller = $("#scroller");
  try {
    for await (const line of lines(await request("GET", `conversations/${id}/answer`, undefined, signal))) {
      const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
      showProgress($("#turns").lastElementChild, JSON.parse(line));
      if (atEnd) scroller.scrollTop = scroller.scrollHeight;
      updateComposer();
    }
    await loadSidebar(signal);
  } catch (error) {
    if (error instanceof TypeError && answering()) {
      setTimeout(() => signal.aborted || shown(() => follow(id, signal))(), RECONNECT_MS);
    }
    throw error;
  }
}

async function send(text, whenAccepted) {
  const model = chosenModel();
  if (busy || answering() || !model || !text.trim()) return;
  busy = true;
  updateComposer();
  try {
    const think = model.thinks ? $("#think").checked : null;
    const { id } = await api("POST", "prompts", { text, model: model.name, think, conversation: openId() || null });
    whenAccepted?.();
    if (id !== openId()) history.pushState(null, "", `#${id}`);
  } finally {
    busy = false;
    updateComposer();
  }
  await open();
}

function toggleSidebar(opened) {
  $("#app").classList.toggle("sidebar-open", opened);
  $("#menu").ariaExpanded = opened;
}

$("#sign-in").onsubmit = shown(async ({ target }) => {
  await api("POST", "session", Object.fromEntries(new FormData(target)));
  target.password.value = "";
  await start();
  if (!csrf) throw new Error("The browser refused the session cookie. Off localhost, this page needs HTTPS.");
}, "#sign-in-problem");

$("#sign-out").onclick = shown(async () => {
  await api("POST", "sign-out");
  $("#prompt").value = "";
  showSignIn();
});

$("#composer").onsubmit = shown(() => send($("#prompt").value, () => ($("#prompt").value = "")));
$("#prompt").oninput = $("#model").onchange = updateComposer;
$("#prompt").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("#composer").requestSubmit();
};
$("#stop").onclick = shown(() => api("POST", `conversations/${openId()}/stop`));
$("#look-again").onclick = shown(loadModels);

$("#rename").onclick = () => {
  $("#rename-dialog input").value = $("#title").textContent;
  $("#rename-dialog").showModal();
  $("#rename-dialog input").select();
};
$("#rename-dialog form").onsubmit = shown(async () => {
  $("#rename-dialog").close();
  await api("PATCH", `conversations/${openId()}`, { title: $("#rename-dialog input").value });
  await loadSidebar(view.signal);
});
$("#delete").onclick = () => $("#delete-dialog").showModal();
$("#delete-dialog form").onsubmit = shown(async () => {
  $("#delete-dialog").close();
  await api("DELETE", `conversations/${openId()}`);
  location.replace("#");
});
for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();

$("#menu").onclick = () => {
  toggleSidebar(true);
  $("#new").focus();
};
$("#backdrop").onclick = $("#sidebar").onclick = () => toggleSidebar(false);
addEventListener("keydown", (event) => event.key === "Escape" && toggleSidebar(false));
addEventListener("hashchange", shown(() => csrf && open()));

start().catch((error) => {
  showSignIn();
  $("#sign-in-problem").textContent = explain(error);
});
