// Quits Deskmate, says when it has gone, and keeps it running for a tab that holds unsent text.

import { ask, post, showReply } from "./changes.js";
import { hasDrafts, showAll } from "./drafts.js";

const STILL_HERE_MS = 60_000;
const STOPPED = "Deskmate has stopped. To open it again, click its icon, or start it as you did before.";
const COPY_IT = " It opens in a new tab, so copy what you have typed in this one.";
const NOT_SAVED = { text: "Quit, though not all is saved?", preview: "What you have typed stays in this tab, to be copied." };

export function showStopped(hasStopped) {
  const notice = document.getElementById("stopped");
  if (notice.hidden !== hasStopped) return;
  notice.hidden = !hasStopped;
  notice.textContent = hasStopped ? STOPPED + (showAll() ? COPY_IT : "") : "";
}

document.addEventListener("click", async ({ target }) => {
  if (!target.closest("[data-quit]")) return;
  if (showAll() && (await ask(NOT_SAVED)) !== "yes") return;
  const reply = await post("./quit", {});
  if (reply.ok) showStopped(true);
  else showReply(reply);
});

// A tab that is in view asks for the pulse anyway.
setInterval(() => {
  if (document.hidden && hasDrafts()) fetch("./pulse").catch(() => showStopped(true));
}, STILL_HERE_MS);
