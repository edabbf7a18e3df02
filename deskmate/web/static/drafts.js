// Keeps what is typed into any form with an id, until it is sent or discarded. It goes back into its field whenever
// that is drawn. While the field is gone, it is shown at the top of its screen.

const FIELDS = "textarea, select, input:not([type=hidden], [type=file], [type=radio])";
const SECRET_FIELDS = "[type=password], [inputmode=url]";
const MAY_BE_SECRET = /:\/\/|\w\.\w+\/\S|[\w+/=-]{20}/; // An address or a key may be pasted into any field.
const IN_WORDS = new Map([[true, "(ticked)"], [false, "(unticked)"], ["", "(emptied)"]]);

const here = () => `./${location.href.slice(document.baseURI.length)}`; // Without the secret path.
const SCREEN = here().split(/[?#]/)[0];

/** By the name that `nameOf` gives a field. */
const drafts = new Map(stored());
let isAllStored = true;

const idOf = (form) => form?.getAttribute("id"); // `form.id` would be a field of that name.
const isKept = (field) => field.matches(FIELDS) && idOf(field.form) && !field.closest("[data-no-draft]");
const fieldsOf = (form) => [...form.elements].filter(isKept);
const allFields = () => [...document.querySelectorAll(FIELDS)].filter(isKept);
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);

/** What the server drew in a field. */
function drawnIn(field) {
  if (field.options) return (field.querySelector("option[selected]") ?? field.options[0])?.value;
  return field.type === "checkbox" ? field.defaultChecked : field.defaultValue;
}

function nameOf(field) {
  const place = () => [...field.form.elements].filter((other) => other.name === field.name).indexOf(field);
  return `${idOf(field.form)} ${field.name} ${field.id || (field.type === "checkbox" ? field.value : place())}`;
}

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(SCREEN));
  } catch {
    return [];
  }
}

/** The tab's storage outlasts a visit to another screen. A secret stays in memory. */
function store() {
  const harmless = [...drafts].filter(([, draft]) => !draft.isSecret);
  isAllStored = harmless.length === drafts.size;
  try {
    sessionStorage.setItem(SCREEN, JSON.stringify(harmless));
  } catch {
    isAllStored = !drafts.size; // It is full, or turned off.
  }
}

function note(field) {
  const [name, value, { form }] = [nameOf(field), valueOf(field), field];
  const was = drafts.get(name)?.was ?? drawnIn(field);
  const label = field.ariaLabel ?? (field.labels[0]?.querySelector("span") ?? field.labels[0])?.textContent ?? field.name;
  const about = [field.closest("[data-about]")?.dataset.about, label.trim()].filter(Boolean).join(", ");
  const isSecret = field.matches(SECRET_FIELDS) || MAY_BE_SECRET.test(`${value} ${was} ${about} ${[...new URLSearchParams(location.search).values()]}`);
  if (value === drawnIn(field)) drafts.delete(name);
  else drafts.set(name, { form: idOf(form), value, was, about, isSecret, type: field.type, address: here(), once: form.elements.once?.value });
  form.toggleAttribute("data-typed", [...drafts.values()].some((draft) => draft.form === idOf(form)));
  store();
}

function forget(isMeant) {
  for (const [name, draft] of drafts) if (isMeant(draft, name)) drafts.delete(name);
  store();
}

/** Put the drafts into a screen that has just been drawn. */
export function restore() {
  const withoutAField = new Map(drafts);
  for (const field of drafts.size ? allFields() : []) {
    const [draft, { form }] = [drafts.get(nameOf(field)), field];
    if (!draft) continue;
    withoutAField.delete(nameOf(field));
    if (draft.value === drawnIn(field)) { // It has been saved after all.
      forget((each) => each === draft);
      continue;
    }
    if (valueOf(field) !== draft.value) field[field.type === "checkbox" ? "checked" : "value"] = draft.value;
    // With the same `once`, what is sent again after a lost reply is not done twice.
    if (draft.once && !form.matches("[data-typed]")) form.elements.once.value = draft.once;
    form.dataset.typed = "";
  }
  showApart(withoutAField);
}

function showApart(some) {
  document.querySelector("main .unsent")?.remove();
  if (!some.size) return;
  const card = document.getElementById("unsent").content.firstElementChild.cloneNode(true);
  const blank = card.querySelector("li");
  blank.replaceWith(...[...some].map(([name, { about, value, type, address }]) => {
    const row = blank.cloneNode(true);
    row.querySelector(".meta").textContent = about;
    row.querySelector(".words").textContent = type === "password" ? "(hidden)" : (IN_WORDS.get(value) ?? value);
    Object.assign(row.querySelector("a"), { href: address, hidden: address === here() });
    row.querySelector("button").addEventListener("click", () => {
      forget((_, each) => each === name);
      restore();
      document.querySelector("main").focus({ preventScroll: true });
    });
    return row;
  }));
  (document.querySelector("main .top") ?? document.querySelector("main").firstElementChild).after(card);
}

/** Return a way to find a field again once the screen has been drawn anew. */
export function finderOf(field) {
  const name = isKept(field) && nameOf(field);
  return () => name && allFields().find((other) => nameOf(other) === name);
}

/** The fields of a form that were typed into, and have been given yet another value elsewhere since. */
export function clashes(form) {
  return fieldsOf(form).filter((field) => {
    const draft = drafts.get(nameOf(field));
    return draft && ![draft.was, draft.value].includes(drawnIn(field));
  });
}

/** Let what was typed stand against what has changed meanwhile. */
export function insist(form) {
  for (const field of clashes(form)) drafts.get(nameOf(field)).was = drawnIn(field);
  store();
}

/** Call this as a form is sent, and its result if that went well. It clears what was sent, and no more. */
export function sending(form, data) {
  const isIn = (field) => field.type === "checkbox" || data.has(field.name);
  const sent = new Map(fieldsOf(form).filter(isIn).map((field) => [nameOf(field), valueOf(field)]));
  return () => {
    forget((draft, name) => sent.get(name) === draft.value);
    const later = [...drafts].filter(([, draft]) => draft.form === idOf(form));
    (document.getElementById(idOf(form)) ?? form).reset();
    for (const [name, draft] of later) drafts.set(name, { ...draft, was: sent.get(name) ?? draft.was, once: crypto.randomUUID() });
    store();
    restore();
  };
}

document.addEventListener("input", ({ target }) => isKept(target) && note(target));

document.addEventListener("reset", ({ target }) => {
  delete target.dataset.typed;
  forget((draft) => draft.form === idOf(target));
});

// Such a form puts what was typed into the address.
document.addEventListener("submit", ({ target }) => target.method === "get" && forget((draft) => draft.form === idOf(target)));

window.addEventListener("beforeunload", (event) => isAllStored || event.preventDefault());
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // Its drafts may be old.

// Some may have been typed while this script was loading.
for (const field of allFields()) if (valueOf(field) !== drawnIn(field) && !drafts.has(nameOf(field))) note(field);
restore();
for (const field of allFields()) if (drafts.has(nameOf(field))) field.closest("details")?.setAttribute("open", "");
