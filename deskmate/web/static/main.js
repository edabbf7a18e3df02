// Runs on every screen: sends its forms, and notices changes that were made elsewhere.

import { approve, asked, catchUp, change, isBusy, withdraw } from "./changes.js";
import { showStopped } from "./life.js";
import "./preview.js"; // No form may be sent before the choices that belong to it.
import { refresh } from "./screen.js";
import { toast } from "./toasts.js";

const PULSE_MS = 1500;

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await change(form.getAttribute("action"), new FormData(form, event.submitter), form);
  } finally {
    form.ariaBusy = null;
  }
});

// By the second click of a double click, another row's button may have moved under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

// Followed as a link, "#main" would lead to the base address, which is Today.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.querySelector("main").focus();
});

let isLost = false;

function showThatAskWaits(isWaiting) {
  const notice = document.getElementById("ask-waits");
  if (notice) notice.hidden = !isWaiting;
}

async function feelThePulse() {
  const [wasBusy, wasAsked] = [isBusy(), asked()]; // The reply may be older than what this tab does meanwhile.
  try {
    const response = await fetch("./pulse");
    if (!response.ok) throw new Error(await response.text());
    const { pulse, questions, ask_waits } = await response.json();
    isLost = false;
    showStopped(false);
    showThatAskWaits(ask_waits);
    if (wasAsked && wasAsked === asked() && !questions.some(({ id }) => id === wasAsked)) withdraw();
    if (wasBusy || isBusy()) return;
    const shown = document.querySelector("main").dataset.pulse;
    if (questions.length) approve(questions[0]); // The pulse goes on while it is open.
    else if (shown && shown !== pulse) await refresh();
  } catch (error) {
    if (error instanceof TypeError) showStopped(true);
    else if (!isLost) toast({ error: error.message });
    isLost = true;
  }
}

async function keepUp() {
  if (!document.hidden) await feelThePulse();
  setTimeout(keepUp, PULSE_MS);
}

catchUp();
keepUp();
