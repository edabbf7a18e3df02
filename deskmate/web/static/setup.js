// Sends a file as soon as it is chosen or dropped.

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

function highlight(box) {
  for (const each of document.querySelectorAll(".drop")) each.classList.toggle("is-over", each === box);
}

document.addEventListener("change", ({ target }) => {
  if (target.files?.length) target.form.requestSubmit();
});

// Otherwise a refused file could not be chosen again once it is corrected.
document.addEventListener("replied", ({ target }) => {
  for (const input of target.querySelectorAll("input[type=file]")) input.value = "";
});

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault(); // Also beside a box, where the browser would leave the page to open the file.
  const box = event.target.closest(".drop");
  event.dataTransfer.dropEffect = box ? "copy" : "none";
  highlight(box);
});

document.addEventListener("dragleave", () => highlight(null));

document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  highlight(null);
  const input = event.target.closest(".drop")?.querySelector("input");
  if (!input) return;
  input.files = event.dataTransfer.files;
  input.form.requestSubmit();
});
