// Keeps what is typed into any form with an id, until it is sent or discarded. It goes back into its field whenever
// that is drawn. While the field is gone, it is shown at the top of its screen.

/**
 * @typedef {object} Draft
 * @property {string} address Where it was typed, without the secret path.
 * @property {string} form The form's id, which names the thing that the form changes.
 * @property {string} about The field, in words.
 * @property {string} type The field's type.
 * @property {string | boolean} value
 * @property {string | boolean | null} was What was stored when the typing began. Just after a save, the next redraw tells.
 * @property {boolean} isSecret Then it stays in memory.
 * @property {string} once With the same one, what is sent again after a lost reply is not done twice.
 * @property {string} [sending] The name of the request that has taken it, until the reply comes.
 */

const FIELDS = "textarea, select, input:not([type=hidden], [type=file], [type=radio])";
const SECRET_FIELDS = "[type=password], [inputmode=url]";
const MAY_BE_SECRET = /:\/\/|\w\.[a-z]{2,}\/\S|[\w+/=-]{20}|passw|token/i; // One may be pasted into any field.
const IN_WORDS = new Map([[true, "(ticked)"], [false, "(unticked)"], ["", "(empty)"]]);

/** @type {Map<string, Draft>} Those of all screens, by the name that `nameOf` gives a field. */
const drafts = new Map(stored());
let isAllStored = true;

const here = () => `./${location.href.slice(document.baseURI.length)}`;
const screenOf = (address) => address.split(/[?#]/)[0];
const idOf = (form) => form?.getAttribute("id"); // `form.id` would be a field of that name.
const isKept = (field) => field.matches(FIELDS) && idOf(field.form) && !field.closest("[data-no-draft]");
const allFields = () => [...document.querySelectorAll(FIELDS)].filter(isKept);
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const inWords = (value) => IN_WORDS.get(value) ?? value;
const copyOf = (template) => document.getElementById(template).content.firstElementChild.cloneNode(true);

export const hasDrafts = () => drafts.size > 0;

/** What the server drew in a field. */
function drawnIn(field) {
  if (field.options) return (field.querySelector("option[selected]") ?? field.options[0])?.value;
  return field.type === "checkbox" ? field.defaultChecked : field.defaultValue;
}

function drawIn(field, value) {
  if (field.options) for (const option of field.options) option.defaultSelected = option.value === value;
  else field[field.type === "checkbox" ? "defaultChecked" : "defaultValue"] = value;
}

function nameOf(field) {
  const place = () => [...field.form.elements].filter((other) => other.name === field.name).indexOf(field);
  return `${idOf(field.form)} ${field.name} ${field.id || (field.type === "checkbox" ? field.value : place())}`;
}

function labelOf(field) {
  const label = field.labels[0]?.querySelector("span") ?? field.labels[0];
  return (field.ariaLabel ?? label?.textContent ?? field.name).trim();
}

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem("drafts"));
  } catch {
    return [];
  }
}

/** The tab's storage outlasts a visit to another screen. */
function store() {
  const harmless = [...drafts].filter(([, draft]) => !draft.isSecret);
  isAllStored = harmless.length === drafts.size;
  try {
    sessionStorage.setItem("drafts", JSON.stringify(harmless));
  } catch {
    isAllStored = !drafts.size; // It is full, or turned off.
  }
}

function note(field) {
  const [name, value, { form, type }] = [nameOf(field), valueOf(field), field];
  const { was } = drafts.get(name) ?? { was: form.matches("[data-saved]") ? null : drawnIn(field) };
  const about = [field.closest("[data-about]")?.dataset.about, labelOf(field)].filter(Boolean).join(", ");
  const toBeStored = [value, was, about, ...new URLSearchParams(location.search).values()];
  const isSecret = field.matches(SECRET_FIELDS) || MAY_BE_SECRET.test(toBeStored.join(" "));
  const once = form.elements.once?.value;
  if (value === drawnIn(field)) drafts.delete(name);
  else drafts.set(name, { address: here(), form: idOf(form), about, type, value, was, isSecret, once });
  form.toggleAttribute("data-typed", [...drafts.values()].some((draft) => draft.form === idOf(form)));
  store();
}

function forget(isMeant) {
  for (const [name, draft] of drafts) if (isMeant(draft)) drafts.delete(name);
  store();
}

/** Put the drafts into a screen that has just been drawn. */
export function restore() {
  const withoutAField = new Set([...drafts.values()].filter(({ address }) => screenOf(address) === screenOf(here())));
  for (const notice of document.querySelectorAll("main .clash")) notice.remove();
  for (const field of withoutAField.size ? allFields() : []) {
    const [draft, { form }] = [drafts.get(nameOf(field)), field];
    if (!withoutAField.delete(draft)) continue;
    if (draft.value === drawnIn(field)) { // It has been saved after all.
      forget((each) => each === draft);
      continue;
    }
    put(field, draft.value);
    if (draft.once && !form.matches("[data-typed]")) form.elements.once.value = draft.once;
    form.dataset.typed = "";
    if (form.matches("[data-saved]")) continue;
    if (draft.was === null) keepOver(field, draft);
    else if (draft.was !== drawnIn(field) && form.getAttribute("method") === "post") showClash(field, draft);
  }
  showApart([...withoutAField]);
}

/** Let a draft stand against the value that is stored now. */
function keepOver(field, draft) {
  draft.was = drawnIn(field);
  note(field);
}

function put(field, value) {
  if (valueOf(field) !== value) field[field.type === "checkbox" ? "checked" : "value"] = value;
}

/** The field has been given yet another value elsewhere. Its form is not sent until the user has chosen. */
function showClash(field, draft) {
  const notice = copyOf("clash");
  const theirs = field.querySelector("option[selected]")?.textContent ?? drawnIn(field);
  notice.dataset.for = draft.form;
  notice.querySelector(".words").textContent = `${labelOf(field)}: ${inWords(theirs)}`;
  notice.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    if (target.value === "theirs") put(field, drawnIn(field));
    keepOver(field, drafts.get(nameOf(field)) ?? draft);
    notice.remove();
    field.focus();
  });
  field.form.before(notice);
}

function showApart(some) {
  document.querySelector("main .unsent")?.remove();
  if (!some.length) return;
  const card = copyOf("unsent");
  const blank = card.querySelector("li");
  blank.replaceWith(...some.map((draft) => {
    const row = blank.cloneNode(true);
    row.querySelector(".meta").textContent = draft.about;
    row.querySelector(".words").textContent = draft.type === "password" ? "(hidden)" : inWords(draft.value);
    Object.assign(row.querySelector("a"), { href: draft.address, hidden: draft.address === here() });
    row.querySelector("button").addEventListener("click", () => {
      forget((each) => each === draft);
      showApart(some.filter((other) => other !== draft));
      document.querySelector("main").focus({ preventScroll: true });
    });
    return row;
  }));
  (document.querySelector("main .top") ?? document.querySelector("main").firstElementChild).after(card);
}

/** Show those of every screen, to be read or copied. Return whether there are any. */
export function showAll() {
  showApart([...drafts.values()]);
  document.querySelector("main .unsent")?.scrollIntoView({ block: "center" });
  return hasDrafts();
}

/** Return a way to find a field again once the screen has been drawn anew. */
export function finderOf(field) {
  const name = isKept(field) && nameOf(field);
  return () => name && allFields().find((other) => nameOf(other) === name);
}

/** Call this as a form is sent. It returns a name for the request, and what to call with its reply. */
export function beginSending(form, data) {
  const sending = crypto.randomUUID();
  const fields = [...form.elements].filter((field) => isKept(field) && (field.type === "checkbox" || data.has(field.name)));
  const sent = new Map(fields.map((field) => [nameOf(field), valueOf(field)]));
  // The stored value of a required field is never empty. So this one takes a new line each time, as Quick add does.
  const lines = new Set(fields.filter((field) => field.required && drawnIn(field) === "").map(nameOf));
  for (const name of sent.keys()) if (drafts.has(name)) drafts.get(name).sending = sending;
  store();

  function end(wentWell) {
    endSending(sending, wentWell);
    if (!wentWell) return;
    const typedSince = [...drafts].filter(([, draft]) => draft.form === idOf(form));
    const shown = document.getElementById(idOf(form)) ?? form;
    // Until the screen is drawn again, a form that adds something is empty, and any other shows what it has saved.
    for (const field of lines.size ? [] : [...shown.elements].filter(isKept)) {
      if (sent.has(nameOf(field)) && !field.matches(SECRET_FIELDS)) drawIn(field, sent.get(nameOf(field)));
    }
    shown.reset();
    shown.dataset.saved = "";
    for (const [name, draft] of typedSince) {
      const goesOn = lines.has(name) && draft.value.startsWith(sent.get(name));
      const value = goesOn ? draft.value.slice(sent.get(name).length) : draft.value;
      drafts.set(name, { ...draft, value, was: sent.has(name) ? null : draft.was, once: crypto.randomUUID() });
    }
    store();
    restore();
  }
  return { sending, end };
}

/** Forget what a request took if that went well. Otherwise it is a draft like any other. */
export function endSending(sending, wentWell) {
  if (wentWell) forget((draft) => draft.sending === sending);
  for (const draft of drafts.values()) if (draft.sending === sending) delete draft.sending;
  store();
}

/** The requests whose replies had not come when the last screen was left. */
export const unanswered = new Set([...drafts.values()].map((draft) => draft.sending).filter(Boolean));

document.addEventListener("input", ({ target }) => isKept(target) && note(target));

document.addEventListener("reset", ({ target }) => {
  delete target.dataset.typed;
  forget((draft) => draft.form === idOf(target));
});

// It captures, so as to come before the listener that sends the form.
document.addEventListener("submit", (event) => {
  const form = event.target;
  const clash = [...document.querySelectorAll("main .clash")].find((notice) => notice.dataset.for === idOf(form));
  if (clash) {
    event.preventDefault();
    clash.focus();
  } else if (form.method === "get") forget((draft) => draft.form === idOf(form)); // What was typed goes into the address.
}, { capture: true });

window.addEventListener("beforeunload", (event) => isAllStored || event.preventDefault());
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // Its drafts may be old.

// Some may have been typed while this script was loading.
for (const field of allFields()) if (valueOf(field) !== drawnIn(field) && !drafts.has(nameOf(field))) note(field);
restore();
for (const field of allFields()) if (drafts.has(nameOf(field))) field.closest("details")?.setAttribute("open", "");
