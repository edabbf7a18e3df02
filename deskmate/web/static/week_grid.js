// The calendar's geometry. A moment is a number of minutes on the student's wall clock, whatever the browser's zone.

export const QUARTER = 15;
const HEAD_ROWS = 2;
const LEAST_SEEN_PX = 12;
const LANE_IN_DAYS = 0.85;

let scrolledTo = null;

export const calendar = () => document.querySelector(".week");
export const isGrid = () => getComputedStyle(calendar()).display === "grid";
export const moment = (day, time = "00:00") => Date.parse(`${day}T${time}Z`) / 60_000;
export const dayOf = (minutes) => new Date(minutes * 60_000).toISOString().slice(0, 10);
export const clock = (minutes) => new Date(minutes * 60_000).toISOString().slice(11, 16);
export const timesOf = ({ dataset }) => [dataset.start, dataset.end].map((text) => moment(...text.split("T")));

/** The first and the last minute of a day that are drawn. */
export const shown = () => [calendar().dataset.first, calendar().dataset.last].map((quarter) => quarter * QUARTER);

/** The part of the window in which hours can be seen, below the days' names. */
export function hoursInView() {
  const top = calendar().querySelector(".all-day").getBoundingClientRect().bottom;
  return [Math.max(0, top), Math.min(innerHeight, calendar().getBoundingClientRect().bottom)];
}

/** Put an element on the rows from one quarter hour of the day to another. */
export function place(element, from, to) {
  element.style.gridRow = `${from - calendar().dataset.first + HEAD_ROWS + 1} / span ${to - from}`;
}

/** The day at a place across the window, or the nearest. */
export function columnAt(x) {
  const days = [...calendar().querySelectorAll(".day")];
  return days.find((day) => x < day.getBoundingClientRect().right) ?? days.at(-1);
}

/** The minute of the day at a height in the window. A row grows to hold its entries, so the rows are measured. */
export function minuteAt(y) {
  const heights = getComputedStyle(calendar()).gridTemplateRows.split(" ").map(parseFloat);
  const [first, last] = shown();
  let top = calendar().querySelector(".day").getBoundingClientRect().top;
  for (const [row, height] of heights.entries()) {
    if (y < top + height) return first + Math.max(0, row - HEAD_ROWS + (y - top) / height) * QUARTER;
    top += height;
  }
  return last - 1;
}

/** How far to scroll: to the first entry, or on towards the first block as far as it takes to show the last.
 * Today's entries get the same, if that is further. */
function whereTheWorkIs() {
  const boxes = (selector) => [...calendar().querySelectorAll(selector)].map((each) => each.getBoundingClientRect());
  const top = calendar().querySelector(".all-day").getBoundingClientRect().bottom;
  const bottom = calendar().getBoundingClientRect().bottom - 8;
  const toTheFirst = (some) => Math.min(...some.map((box) => box.top)) - top;
  const toShow = (some) => Math.min(Math.max(...some.map((box) => box.bottom)) - bottom, toTheFirst(some));
  const entries = boxes(".box, .extra");
  if (!entries.length) return 0;
  const wanted = [".box .is-block", ".is-today .box", ".is-today .box .is-block"].map(boxes).map(toShow);
  return calendar().scrollTop + Math.max(toTheFirst(entries), ...wanted);
}

/** Have each day say how many of its blocks are scrolled out of view. */
function countWhatIsHidden() {
  const top = calendar().querySelector(".all-day").getBoundingClientRect().bottom + LEAST_SEEN_PX;
  const bottom = calendar().getBoundingClientRect().bottom - LEAST_SEEN_PX;
  for (const day of calendar().querySelectorAll(".day")) {
    const boxes = [...day.querySelectorAll(".box .is-block")].map((block) => block.getBoundingClientRect());
    const [above, below] = [boxes.filter((box) => box.bottom < top), boxes.filter((box) => box.top > bottom)];
    day.querySelector(".above").textContent = above.length ? `↑ ${above.length} more` : "";
    day.querySelector(".below").textContent = below.length ? `↓ ${below.length} more` : "";
  }
}

const keepTheHeadInView = new ResizeObserver(() => {
  const [names, due] = [".day > header", ".all-day"].map((part) => calendar()?.querySelector(part).getBoundingClientRect().height);
  calendar()?.style.setProperty("--names", `${names}px`);
  calendar()?.style.setProperty("--head", `${names + due}px`);
  if (calendar()) countWhatIsHidden();
});

/** The days' names stick to the top of the calendar or, once that has scrolled past, of the window. */
function followTheWindow() {
  calendar()?.style.setProperty("--past", `${Math.max(0, -calendar().getBoundingClientRect().top)}px`);
}

window.addEventListener("scroll", followTheWindow);

/** A day on which entries lie side by side is wider, so that each has room for its title. */
function widthOf(day) {
  const lanes = Math.max(1, ...[...day.querySelectorAll(".overlaps")].map((box) => box.dataset.lanes));
  return `minmax(0, ${Math.max(1, Math.min(lanes, 4) * LANE_IN_DAYS)}fr)`;
}

export function layOut() {
  keepTheHeadInView.disconnect();
  if (!calendar()) return;
  calendar().style.setProperty("--quarters", calendar().dataset.last - calendar().dataset.first);
  calendar().style.setProperty("--days", [...calendar().querySelectorAll(".day")].map(widthOf).join(" "));
  for (const each of calendar().querySelectorAll("[data-from]")) place(each, Number(each.dataset.from), Number(each.dataset.to));
  for (const box of calendar().querySelectorAll(".overlaps")) {
    for (const name of ["lane", "lanes"]) box.style.setProperty(`--${name}`, box.dataset[name]);
  }
  keepTheHeadInView.observe(calendar().querySelector(".corner"));
  keepTheHeadInView.observe(calendar());
  calendar().scrollTop = scrolledTo ?? whereTheWorkIs();
  followTheWindow();
  calendar().addEventListener("scroll", ({ target }) => target.isConnected && (scrolledTo = target.scrollTop));
  calendar().addEventListener("scroll", countWhatIsHidden);
}
