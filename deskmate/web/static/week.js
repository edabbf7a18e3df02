// Week: what a drag, a click or a tap does. A drag that begins on a block moves that block, and nothing else.

import { change } from "./changes.js";
import { fieldsOf, openBlock, openTime } from "./week_dialogs.js";
import { QUARTER, calendar, clock, columnAt, hoursInView, isGrid, layOut, minuteAt, moment, place, shown, timesOf } from "./week_grid.js";

const LEAST_DRAG_PX = 6;
const SCROLL_PX = 8;
const SCROLLING_EDGE_PX = 24;

let drag = null;
let hasJustDragged = false;

const snap = (minutes, round = Math.round) => round(minutes / QUARTER) * QUARTER;

/** The day in whose hours an event happened, if any. */
function columnOf({ target }) {
  const day = target.closest(".day");
  return day && isGrid() && !target.closest(".day > header, .all-day") ? day : null;
}

/** The times that the drag means, with the pointer at a minute of the day that begins at `midnight`. */
function timesDragged(midnight, minute) {
  const { block, edge, anchor } = drag;
  const [first, last] = shown().map((each) => midnight + each);
  if (!block) {
    const [start, end] = [anchor, midnight + minute].sort((a, b) => a - b).map((each) => snap(each, Math.floor));
    return [start, end + QUARTER];
  }
  const [start, end] = timesOf(block);
  const moved = (time) => snap(time + midnight + minute - anchor);
  if (edge === "start") return [Math.min(Math.max(moved(start), first), snap(end - QUARTER, Math.floor)), end];
  if (edge === "end") return [start, Math.max(Math.min(moved(end), last), snap(start + QUARTER, Math.ceil))];
  const begins = Math.min(Math.max(moved(start), first), last - QUARTER);
  return [begins, begins + end - start];
}

function draw() {
  const { block, edge, outline, x, y } = drag;
  const column = columnAt(block && !edge ? x : drag.origin.x);
  const midnight = moment(column.dataset.day);
  const [[top, bottom], [first, last]] = [hoursInView(), shown()];
  const [start, end] = (drag.times = timesDragged(midnight, minuteAt(Math.min(Math.max(y, top), bottom))));
  outline.textContent = `${clock(start)}–${clock(end)}\n${block?.querySelector("b").textContent ?? ""}`;
  place(outline, Math.floor(Math.max(start - midnight, first) / QUARTER), Math.ceil(Math.min(end - midnight, last) / QUARTER));
  column.append(outline);
}

/** Each frame, since the calendar may scroll, or be drawn again, under a pointer that is held still. */
function follow() {
  if (!drag?.outline) return;
  const [top, bottom] = hoursInView();
  calendar().scrollTop += drag.y < top ? -SCROLL_PX : drag.y > bottom - SCROLLING_EDGE_PX ? SCROLL_PX : 0;
  draw();
  requestAnimationFrame(follow);
}

function lift({ block }) {
  const colour = [...(block?.classList ?? [])].find((name) => /^c(\d|-none)$/.test(name));
  drag.outline = Object.assign(document.createElement("div"), { className: block ? `dragged is-a-block ${colour}` : "dragged" });
  block?.classList.add("is-lifted");
  hasJustDragged = true;
  requestAnimationFrame(follow);
}

function putDown({ block, outline }) {
  outline?.remove();
  block?.classList.remove("is-lifted");
}

function cancel() {
  putDown(drag ?? {});
  drag = null;
}

document.addEventListener("pointerdown", (event) => {
  hasJustDragged = false;
  const column = columnOf(event);
  if (!column || event.button !== 0 || event.pointerType !== "mouse") return; // A finger must be free to scroll.
  const { target, clientX: x, clientY: y } = event;
  const anchor = moment(column.dataset.day) + minuteAt(y);
  // Beside a block, its own margin counts as the block: a near miss must not mark time.
  const block = target.closest(".is-block") ?? (target.matches(".box") ? target.querySelector(".is-block") : null);
  drag = { block, edge: target.dataset.edge, anchor, origin: { x, y } };
});

document.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
  if (!drag) return;
  Object.assign(drag, { x, y });
  if (!drag.outline && Math.hypot(x - drag.origin.x, y - drag.origin.y) >= LEAST_DRAG_PX) lift(drag);
  if (drag.outline) draw();
});

document.addEventListener("pointerup", async () => {
  const ended = drag ?? {};
  const { block, times } = ended;
  drag = null;
  if (times && !block) {
    await openTime(times);
  } else if (times && `${times}` !== `${timesOf(block)}`) {
    const { task, was } = block.dataset;
    await change("./week/pin", { task, was, ...fieldsOf(times), once: crypto.randomUUID() });
  }
  putDown(ended);
});

document.addEventListener("click", (event) => {
  const [block, column] = [event.target.closest(".week .is-block"), columnOf(event)];
  const anHourFrom = (day, minute) => [0, 60].map((later) => moment(day.dataset.day) + minute + later);
  if (hasJustDragged && event.detail) {
    event.preventDefault(); // The drag began and ended on a block, or on an exam's link.
  } else if (block) {
    openBlock(block);
  } else if (event.target.matches(".day .mark")) {
    openTime(anHourFrom(event.target.closest(".day"), event.target.value * 60));
  } else if (column && event.pointerType !== "mouse" && event.detail && !event.target.closest(".box")) {
    openTime(anHourFrom(column, Math.floor(minuteAt(event.clientY) / 60) * 60));
  }
});

document.addEventListener("pointercancel", cancel);
document.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
document.addEventListener("refreshed", layOut);
layOut();
