// Draws the screen again from the server, without losing what the user is in the middle of.

import { finderOf, restore } from "./drafts.js";

const FOCUSABLE = "a[href], button, input:not([type=hidden]), select, textarea, summary";

let latest = 0;
let isComposing = false;

const aMoment = () => new Promise((resolve) => setTimeout(resolve, 50));

/** A click is lost if its button is replaced before the release, and so is a word that an input method is composing. */
async function untilUndisturbed() {
  for (let tries = 20; tries && document.querySelector("main :is(a, button):active:not(.event)"); tries -= 1) await aMoment();
  while (isComposing) await aMoment();
}

for (const name of ["compositionstart", "compositionend", "focusout"]) {
  document.addEventListener(name, () => (isComposing = name === "compositionstart"));
}

/** What was typed is put back, and anything with an id and `data-keep` stays as it is. */
export async function refresh() {
  const mine = ++latest;
  const html = await fetch(location.href).then((response) => (response.ok ? response.text() : ""), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  await untilUndisturbed();
  if (!fresh || mine !== latest) return;

  const main = document.querySelector("main");
  const focused = document.activeElement;
  const place = [...main.querySelectorAll(FOCUSABLE)].indexOf(focused);
  const [findAgain, { selectionStart, selectionEnd, scrollTop }] = [finderOf(focused), focused];
  const scrolled = [...main.querySelectorAll("[id][data-scrolls]")].map((old) => [old.id, old.scrollLeft, old.scrollTop]);
  const twin = (old) => fresh.querySelector(`#${CSS.escape(old.id)}`);

  for (const old of main.querySelectorAll("details[id]")) twin(old)?.toggleAttribute("open", old.open);
  for (const old of main.querySelectorAll("[id][data-keep]")) twin(old)?.replaceWith(old);
  main.replaceChildren(...fresh.childNodes);
  main.dataset.pulse = fresh.dataset.pulse;
  restore();
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
  if (place >= 0) {
    const same = focused.isConnected ? focused : findAgain() || (focused.id && document.getElementById(focused.id));
    const wasTyping = Number.isInteger(selectionStart); // Then the next keys must not go to whatever has taken its place.
    (same || (!wasTyping && main.querySelectorAll(FOCUSABLE)[place]) || main).focus({ preventScroll: true });
    if (same && wasTyping) Object.assign(same, { selectionStart, selectionEnd, scrollTop });
    else if (wasTyping) main.querySelector(".unsent")?.scrollIntoView({ block: "nearest" });
  }
  document.dispatchEvent(new Event("refreshed"));
}
