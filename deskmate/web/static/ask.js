// Sends requests and searches, and draws the conversation again whenever it has moved on.

import { post, showReply } from "./changes.js";
import { beginSending } from "./drafts.js";
import { refresh } from "./screen.js";

const BETWEEN_DRAFTS_MS = 50;
const BETWEEN_REDRAWS_MS = 200;
const IDLE_MS = 1500;

const byId = (id) => document.getElementById(id);

// It stands outside <main>, because a screen reader does not follow a live region that is replaced.
const voice = Object.assign(document.createElement("p"), { className: "unseen", ariaLive: "polite" });
document.querySelector("header.side").append(voice);

let followsTheEnd = true;
let timer;
let latestLook = 0;
let latestVersion = "";
let isRedrawing = false;
let latestSearch = 0;

// While a request runs, the server holds its reply back until it has news.
async function keepUp() {
  const mine = ++latestLook;
  clearTimeout(timer);
  const known = new URLSearchParams({ version: latestVersion, draft: document.querySelector(".draft")?.dataset.mark ?? "" });
  const reply = await fetch(`./ask/version?${known}`).then((response) => response.json()).catch(() => null);
  if (mine !== latestLook) return;
  if (reply && byId("talk")) {
    latestVersion = reply.version;
    if (reply.draft) showDraft(reply.draft);
    // A draft may have come in just after the end of its turn was drawn.
    if (!reply.is_running && byId("talk").dataset.version === reply.version) document.querySelector(".draft").hidden = true;
    redraw(); // The next draft does not wait for it.
  }
  const pause = reply?.draft ? BETWEEN_DRAFTS_MS : 0;
  timer = setTimeout(keepUp, reply?.is_running && byId("talk") ? pause : IDLE_MS);
}

async function redraw() {
  const wanted = latestVersion;
  if (isRedrawing || !byId("talk") || byId("talk").dataset.version === wanted) return;
  isRedrawing = true;
  // Otherwise the focus could pass from a button that is gone to one that was never chosen.
  const focused = document.activeElement.closest(".chat button");
  await refresh();
  if (focused && document.activeElement.id !== focused.id) byId("request")?.focus({ preventScroll: true });
  setTimeout(() => {
    isRedrawing = false;
    if (latestVersion !== wanted) redraw();
  }, BETWEEN_REDRAWS_MS);
}

// Nothing but the draft is touched, so the typing goes on. Whoever has scrolled up at all stays there.
function showDraft({ mark, html }) {
  const [talk, draft] = [byId("talk"), document.querySelector(".draft")];
  followsTheEnd = talk.scrollHeight - talk.scrollTop - talk.clientHeight < 4;
  draft.dataset.mark = mark;
  draft.hidden = !html;
  draft.querySelector(".answer").innerHTML = html; // The server has escaped it.
  showTheEnd();
}

async function send(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const fields = new FormData(form, button);
  const { end } = beginSending(form, fields);
  const reply = await post(form.getAttribute("action"), fields);
  form.ariaBusy = null;
  end(reply.ok);
  if (!reply.ok) return showReply(reply);
  form.elements.once.value = crypto.randomUUID();
  followsTheEnd = true;
  byId("toasts").replaceChildren();
  byId("request").focus({ preventScroll: form.getAttribute("id") !== "open-conversation" }); // The list may be far below.
  await keepUp();
}

async function search(form) {
  const mine = ++latestSearch;
  const [searching, findings] = [byId("searching"), byId("findings")];
  searching.hidden = false;
  findings.replaceChildren();
  const response = await fetch(`./ask/search?${new URLSearchParams(new FormData(form))}`).catch(() => null);
  const text = await response?.text();
  if (mine !== latestSearch) return;
  searching.hidden = true;
  if (response?.ok) findings.innerHTML = text; // The server has escaped it.
  else findings.textContent = text || "Deskmate did not answer.";
}

function showTheEnd() {
  if (followsTheEnd && document.querySelector("article.entry")) byId("talk").scrollTo(0, byId("talk").scrollHeight);
}

function sayTheEnd() {
  const parts = document.querySelectorAll("article.entry:last-of-type :is(.receipt, [data-say])");
  const text = [...parts].map((part) => part.textContent).join(" ");
  if (voice.textContent !== text) voice.textContent = text;
}

// It captures, so as to come before the listener that sends every other form as a change.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.id !== "search" && !form.getAttribute("action")?.startsWith("./ask/")) return;
  event.preventDefault();
  if (form.id === "search") search(form);
  else send(form, event.submitter);
}, { capture: true });

document.addEventListener("keydown", (event) => {
  if (event.target.id !== "request" || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (event.target.value.trim()) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  if (!event.target.matches(".example")) return;
  byId("request").value = `${byId("request").value}\n${event.target.textContent}`.trimStart();
  byId("request").dispatchEvent(new Event("input", { bubbles: true }));
  byId("request").focus();
});

document.addEventListener("scroll", ({ target }) => {
  if (target.id === "talk") followsTheEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 40;
}, { capture: true });

document.addEventListener("refreshed", showTheEnd);
document.addEventListener("refreshed", sayTheEnd);

showTheEnd();
keepUp();
