// Sends a change, asks for any approval that it needs, and shows its receipts.

import { beginSending, endSending, unanswered } from "./drafts.js";
import { refresh } from "./screen.js";
import { toast } from "./toasts.js";

const SLOW_MS = 1500;
const NO_REPLY =
  "Deskmate did not answer, so this may or may not have been done. Sending it again is safe while Deskmate " +
  "still runs. Otherwise look in History.";

const ANSWERED = {
  ok: true,
  notes: ["That question was answered in another tab."],
  advice: [{ label: "Open History", route: "/history" }],
};

const dialog = document.getElementById("approval");

let underWay = 0;

export const isBusy = () => underWay > 0;

/** The id of the question that this tab is asking, if any. */
export const asked = () => dialog.open && dialog.dataset.question;

/** Stop asking it, since it has its answer. */
export const withdraw = () => dialog.close("withdrawn");

/** POST some fields, and return the reply. A failure is a reply with an `error`. */
export async function post(address, fields, sending = "") {
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  const headers = { "X-XSRF-Token": document.querySelector("meta[name=xsrf]").content, "X-Sending": sending };
  try {
    const response = await fetch(address, { method: "POST", body, headers });
    const isJson = response.headers.get("Content-Type") === "application/json";
    return isJson ? await response.json() : { error: await response.text() };
  } catch {
    return { error: NO_REPLY };
  }
}

/** Make a change. If it fails, the form keeps what was typed. */
export function change(address, fields, form) {
  const { sending, end } = form ? beginSending(form, fields) : {};
  return seeThrough(() => post(address, fields, sending), form, end);
}

/** Show the replies that the last screen did not wait for. */
export async function catchUp() {
  for (const sending of unanswered) {
    const reply = fetch(`./reply?sending=${sending}`).then((response) => response.json()).catch(() => null);
    await seeThrough(() => reply, null, (wentWell) => endSending(sending, wentWell));
  }
}

/** Show a reply as a toast, whose buttons make changes of their own. */
export function showReply(reply) {
  toast(reply, (route, fields) => change(`.${route}`, { ...fields, once: crypto.randomUUID() }));
}

/** Take up a question that was asked before a reload. */
export function approve(question) {
  return seeThrough(() => ({ question }));
}

/** Say so if a reply is long in coming. */
async function awaited(reply) {
  const notice = document.getElementById("at-work");
  const timer = setTimeout(() => (notice.hidden = false), SLOW_MS);
  await reply;
  clearTimeout(timer);
  notice.hidden = true;
  return reply;
}

async function seeThrough(begin, form, end) {
  underWay += 1;
  try {
    let reply = await awaited(begin());
    if (!reply) return end(false); // The server knows of no such form.
    while (reply.question) {
      const { job, id } = reply.question;
      const approved = await ask(reply.question);
      reply = approved === "withdrawn" ? ANSWERED : await awaited(post("./answer", { job, id, approved }));
    }
    if (reply.error !== NO_REPLY) end?.(reply.ok && reply !== ANSWERED); // Leaving the screen also ends the wait.
    if (reply.go && form) {
      location.assign(`.${reply.go}`);
      return reply;
    }
    showReply(reply);
    const shown = form?.isConnected ? form : document.getElementById(form?.getAttribute("id"));
    shown?.dispatchEvent(new CustomEvent("replied", { bubbles: true, detail: reply }));
    await refresh();
    return reply;
  } finally {
    underWay -= 1;
  }
}

/** Return "yes", "no" or "withdrawn". */
export function ask({ id = "", text, preview }) {
  dialog.dataset.question = id;
  dialog.querySelector("h2").textContent = text;
  dialog.querySelector("pre").textContent = preview;
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}
