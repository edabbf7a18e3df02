// The receipts of the last change, with its undo. All of it is set as text.
// They lie in the dock, a low strip for which every screen makes room.

const MARKS = { done: "✓", failed: "✗", unknown: "?", sent: "↗" };

const dock = document.getElementById("dock");

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function button(text, action) {
  const made = element("button", "", text);
  made.addEventListener("click", action, { once: true });
  return made;
}

/** A next step: a button that sends its fields, or else a link. */
function control({ label, route, fields }, send) {
  if (fields) return button(label, () => send(route, fields));
  return Object.assign(element("a", "button", label), { href: `.${route}` });
}

/** Show these in place of the last. If that has the focus, it goes back to the screen. */
function show(...boxes) {
  const toasts = document.getElementById("toasts");
  if (toasts.contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
  toasts.replaceChildren(...boxes);
}

export function toast({ ok, receipts = [], notes = [], error, turn, advice = [] }, send) {
  const lines = element("div", "grow");
  if (error) lines.append(element("p", "failed", error));
  lines.append(...receipts.map(({ status, text }) => element("p", status, `${MARKS[status]} ${text}`)));
  const remarks = notes.map((note) => element("p", "note", note));
  if (ok && receipts.length > 2) lines.prepend(...remarks); // An import's summary must not be out of view.
  else lines.append(...remarks);
  if (!lines.childElementCount) lines.append(element("p", "note", "Nothing was changed."));
  lines.tabIndex = 0; // So that the keyboard can scroll it.
  const steps = element("div", "actions");
  steps.append(...advice.map((step) => control(step, send)));

  const box = element("div", ok ? "toast" : "toast problem");
  const close = button("×", () => show());
  close.ariaLabel = "Close";
  if (turn) steps.append(button("Undo", () => send("/history/undo", { turn })));
  box.append(lines, steps, close);
  show(box);
  if (lines.scrollHeight > lines.clientHeight + 2) steps.prepend(button("Show all", () => unfold(box)));
}

function unfold(box) {
  box.classList.add("is-unfolded");
  box.querySelector(".grow").focus();
  box.querySelector(".actions > button").remove();
}

/** Move the screen up if the dock has come to lie on what the user is at, or on the rest of a short form. */
function makeRoom() {
  document.documentElement.style.setProperty("--dock", `${dock.offsetHeight}px`);
  const focused = document.activeElement.closest("main :is(input, select, textarea, button, summary)");
  const { top } = dock.getBoundingClientRect();
  const boxes = [focused?.form, focused].filter(Boolean).map((each) => each.getBoundingClientRect());
  const box = boxes.find(({ height }) => height < top / 2);
  if (dock.offsetHeight && box && box.bottom > top && box.top < innerHeight) scrollBy(0, box.bottom - top + 8);
}

new ResizeObserver(() => requestAnimationFrame(makeRoom)).observe(dock);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") show();
});
