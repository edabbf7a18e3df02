// Quits Deskmate, says when it has gone, and keeps it running for a tab that holds unsent text.

import { post } from "./changes.js";
import { toast } from "./toasts.js";

const STILL_HERE_MS = 60_000;
const STOPPED =
  "Deskmate has stopped. To open it again, click its icon among your applications, or start it as you did before. " +
  "It opens in a new tab, so copy anything that you have typed in this one.";

export function showStopped(hasStopped) {
  const notice = document.getElementById("stopped");
  if (notice.hidden !== hasStopped) return;
  notice.hidden = !hasStopped;
  notice.textContent = hasStopped ? STOPPED : "";
}

document.addEventListener("click", async ({ target }) => {
  if (!target.closest("[data-quit]")) return;
  const reply = await post("./quit", {});
  if (reply.ok) showStopped(true);
  else toast(reply);
});

// A tab that is in view asks for the pulse anyway.
setInterval(() => {
  if (document.hidden && document.querySelector("[data-typed]")) fetch("./pulse").catch(() => showStopped(true));
}, STILL_HERE_MS);
