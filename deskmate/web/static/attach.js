// Collects the files that are chosen, dropped or pasted on Ask. They stay in the browser until the request is sent.

import { toast } from "./toasts.js";

const MOST_FILES = 20;
const MOST_MB = 24; // The rest of the server's limit is for the request's words.

const byId = (id) => document.getElementById(id);
const hasFiles = (event) => event.dataTransfer.types.includes("Files");
const isSame = (one, other) => ["name", "size", "lastModified"].every((field) => one[field] === other[field]);

let files = [];
let sent = [];

/** Put these into the form, and draw a chip for each. */
function hold(chosen) {
  files = chosen;
  const list = new DataTransfer();
  for (const file of files) list.items.add(file);
  byId("files").files = list.files;
  byId("chips").replaceChildren(...files.map(chip));
}

function chip(file) {
  const made = Object.assign(document.createElement("li"), { className: "chip" });
  const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "×" });
  remove.ariaLabel = `Remove: ${file.name}`;
  remove.addEventListener("click", () => {
    hold(files.filter((other) => other !== file));
    byId("request").focus();
  });
  made.append(Object.assign(document.createElement("span"), { textContent: file.name }), remove);
  return made;
}

function add(more) {
  const all = [...files, ...[...more].filter((file) => !files.some((other) => isSame(file, other)))];
  const fits = all.length <= MOST_FILES && all.reduce((sum, file) => sum + file.size, 0) <= MOST_MB * 1024 ** 2;
  if (!fits) {
    const limits = `Not attached: one request takes ${MOST_FILES} files, and ${MOST_MB} MB in all.`;
    toast({ error: `${limits} For more, write the path of the file or its folder in your request.` });
  }
  hold(fits ? all : files);
  byId("request").focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#attach")) byId("files").click();
});

for (const choice of ["change", "cancel"]) {
  document.addEventListener(choice, ({ target }) => {
    if (target.id === "files") add(target.files);
  });
}

document.addEventListener("formdata", ({ target }) => {
  if (target.id === "request-form") sent = files;
});

// A reset empties the form's field after this event. A file that was attached meanwhile must go back into it.
document.addEventListener("reset", ({ target }) => {
  if (target.id === "request-form") queueMicrotask(() => hold(files.filter((file) => !sent.includes(file))));
});

window.addEventListener("beforeunload", (event) => files.length && event.preventDefault());

// Word and Excel put a picture of the copied text beside the text, which is what was meant.
document.addEventListener("paste", (event) => {
  const { files: pasted, types } = event.clipboardData;
  if (!pasted.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  add(pasted);
});

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault(); // Otherwise the browser would leave the page to open the file.
  document.body.classList.add("is-dragging");
});

document.addEventListener("dragleave", () => document.body.classList.remove("is-dragging"));

document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("is-dragging");
  if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    toast({ error: "A folder cannot be attached. Drop the files in it, or write its path in your request." });
  } else add(event.dataTransfer.files);
});
