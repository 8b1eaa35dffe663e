// What the page does with each piece of news from the server.

import { restoreDraft } from "./drafts.js";
import { ended, isHasty, settle } from "./endings.js";
import { refreshHistory } from "./history.js";
import { load, open, openNext, remember, rememberDrafts } from "./queue.js";
import { answersAs, changed, queued, state } from "./state.js";

const BURST_MILLISECONDS = 100;

let drawTimer = 0;

function greeted(/** @type {Arrival[]} */ waiting) {
  for (const item of state.items.values()) item.waits = false;
  rememberDrafts();
  for (const arrival of waiting) remember(arrival);
  if (state.open) return;
  const before = state.items.get(sessionStorage.getItem("open") ?? "");
  if (before) open(before, { noticed: true, focus: true });
  else openNext(true);
}

export function hear(/** @type {News} */ news) {
  if (news.type === "hello") greeted(news.waiting);
  else if (news.type === "colleagues") state.colleagues = news.colleagues;
  else if (news.type === "arrived") {
    remember(news.request);
    // A request takes the place of an old draft on show, but never of an editor.
    const isFree = !state.open?.request && !state.open?.deadline;
    if (isFree && answersAs(news.request.model)) openNext(!isHasty());
  } else if (news.type === "ended") {
    const item = state.items.get(news.handle);
    if (item) item.waits = false;
    if (item?.borrowed) restoreDraft(item); // that tab may have gone on, or sent it
    if (item?.attempt) settle(item);
    else if (item && !item.ending) ended(item, news);
  }
  if (news.type === "hello" || news.type === "history") refreshHistory();
  if (news.type === "hello" || news.type === "history" || news.type === "renew") {
    for (const item of state.items.values()) settle(item);
    if (state.open?.waits && !state.open.request && state.open.problem) load(state.open);
  }
  // A burst is drawn once. The title cannot wait: in a hidden tab, where timers are slow, it is all that shows.
  const count = queued().length;
  document.title = `${count ? `(${count}) ` : ""}Operator console`;
  if (news.type === "ended" && news.handle === state.open?.summary.handle) changed();
  if (drawTimer) return;
  drawTimer = setTimeout(() => {
    drawTimer = 0;
    changed();
  }, BURST_MILLISECONDS);
}
