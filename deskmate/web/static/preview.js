// Sends each choice as it is made, one after the other, and draws the preview again after the last.

import { post } from "./changes.js";
import { refresh } from "./screen.js";
import { toast } from "./toasts.js";

const shownList = () => document.querySelector(".importing")?.dataset.list;

let sent = Promise.resolve();
let unsent = 0;
let list = shownList();
let latest;

function choose(control) {
  const value = control.type === "checkbox" ? (control.checked ? "yes" : "no") : control.value;
  const fields = { list, name: control.id, value };
  latest = fields;
  control.dataset.keep = ""; // A drawing that is under way must not take back what was chosen since.
  unsent += 1;
  document.querySelector(".importing").ariaBusy = "true";
  sent = sent.then(async () => {
    const isOvertaken = latest !== fields && latest.name === fields.name; // As when arrow keys run through a menu.
    const { error } = isOvertaken ? {} : await post("./setup/preview/choose", fields);
    if (error) toast({ error });
    unsent -= 1;
    if (unsent) return;
    for (const kept of document.querySelectorAll("[data-choice][data-keep]")) delete kept.dataset.keep;
    await refresh();
  });
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-choice]")) choose(target);
});

// What was chosen while this script was still loading.
for (const control of document.querySelectorAll("input[data-choice], select[data-choice]")) {
  const drawn = control.querySelector("option[selected]") ?? control.options?.[0];
  if (drawn ? !drawn.selected : control.checked !== control.defaultChecked) choose(control);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-choice]")) choose(target);
});

// A button waits for the choices that were made before it was pressed.
window.addEventListener(
  "submit",
  (event) => {
    const { id } = event.submitter ?? {};
    if (unsent && id) {
      event.preventDefault();
      sent.then(() => document.getElementById(id)?.click());
    } else if (id === "by-model") {
      document.querySelector(".while-reading").hidden = false;
    }
  },
  { capture: true },
);

// The next list starts at its top, where a key that is pressed twice cannot import it unseen.
document.addEventListener("refreshed", () => {
  if (shownList() === list) return;
  list = shownList();
  document.getElementById("heading")?.focus();
  scrollTo(0, 0);
});
