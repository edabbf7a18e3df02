// Filters the list in place, keeps a selection, sends only what was changed, and shows what changed meanwhile.

import { refresh } from "./screen.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const picks = () => all("input[form=many]");
const rowOf = (input) => input.closest("[data-now]");

let timer;

/** Each view is a step for Back, but a search is one step however many letters it has. */
async function show(address, isSearch = false) {
  if (isSearch && history.state?.isSearch) history.replaceState({ isSearch }, "", address);
  else history.pushState({ isSearch }, "", address);
  await refresh();
}

function goTo(selector) {
  const target = document.querySelector(selector);
  target?.focus({ preventScroll: true });
  target?.closest("[data-now]").scrollIntoView({ block: "nearest" });
}

function filter(isSearch) {
  const query = new URLSearchParams([...new FormData(document.getElementById("filters"))].filter(([, value]) => value));
  if (document.querySelector("#editor form[data-typed]")) query.set("open", new URLSearchParams(location.search).get("open"));
  show(`./tasks?${query}`, isSearch);
}

/** Return the inputs with which a form would send an older version of a task than the screen shows. */
function outdated(form) {
  const sent = [...form.elements].filter((input) => input.name === "task" && (input.type === "hidden" || input.checked));
  return sent.filter((input) => input.value !== rowOf(input).dataset.now);
}

async function selectAll({ checked, dataset }) {
  if (checked && dataset.allPages) await show(dataset.allPages);
  for (const box of picks()) box.checked = checked;
  showState();
}

function showSelection() {
  if (!document.getElementById("many")) return;
  const boxes = picks();
  const count = boxes.filter((box) => box.checked).length;
  for (const box of boxes) {
    box.toggleAttribute("data-keep", box.checked);
    if (!box.checked) box.value = rowOf(box).dataset.now;
  }
  Object.assign(document.getElementById("select-all"), { checked: count === boxes.length, indeterminate: count > 0 && count < boxes.length });
  document.getElementById("selected").textContent = count ? ` · ${count} selected` : "";
  document.getElementById("many-actions").hidden = !count;
}

function showState() {
  showSelection();
  for (const row of all(".changed")) row.classList.remove("changed");
  for (const notice of all(".meanwhile")) {
    const form = document.getElementById(notice.dataset.for);
    const inputs = outdated(form);
    notice.hidden = !inputs.length;
    for (const input of inputs) rowOf(input).classList.add("changed");
  }
}

function answerTheNotice(button) {
  const form = document.getElementById(button.closest(".meanwhile").dataset.for);
  form.querySelector("summary, .primary").focus();
  for (const input of outdated(form)) input.value = rowOf(input).dataset.now;
  showState();
  if (button.dataset.goOn === "save") form.requestSubmit();
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.id === "filters") {
    clearTimeout(timer);
    target.form.dataset.keep = "";
    timer = setTimeout(filter, target.type === "search" ? 200 : 0, target.type === "search");
  }
  if (target.id === "select-all") selectAll(target);
  else if (target.type === "checkbox") showState();
  target.closest(".estimate")?.toggleAttribute("data-keep", target.value !== "");
});

document.addEventListener("submit", (event) => {
  if (event.target.id !== "filters") return;
  event.preventDefault();
  filter(true);
});

window.addEventListener("popstate", () => {
  document.getElementById("filters")?.removeAttribute("data-keep");
  refresh();
});

// A link with `data-then` opens or closes the editor without leaving the screen, and names what gets the focus.
document.addEventListener("click", async (event) => {
  const button = event.target.closest(".meanwhile button");
  if (button) answerTheNotice(button);
  const link = event.target.closest("a[data-then]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await show(link.href);
  goTo(link.dataset.then);
});

// Escape closes the editor, unless something is being typed in it.
document.addEventListener("keydown", ({ key, target }) => {
  const editor = target.closest("#editor");
  if (key === "Escape" && editor && !editor.querySelector("[data-typed]")) document.getElementById("close-editor").click();
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.matches(".only-changes")) return;
  const areApart = target.id === "many" && formData.has("do"); // Its fields may be folded away, so only Save sends them.
  for (const field of target.querySelectorAll(".field > [name]")) {
    const isSame = field.options ? field.selectedOptions[0].defaultSelected : field.value === field.defaultValue;
    if (isSame || areApart) formData.delete(field.name);
  }
});

document.addEventListener("reset", ({ target }) => {
  for (const field of target.elements) field.closest("[data-keep]")?.removeAttribute("data-keep");
  if (target.id === "many") document.getElementById("many-fields").open = false;
});

document.addEventListener("refreshed", showState);
showState();
goTo("#editor [name=title]");
