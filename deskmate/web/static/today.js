// Shows how the quick-add line will be read, as it is typed.

let timer;

async function showReading(input) {
  const line = input.value;
  const response = line.trim() && (await fetch(`./today/reading?${new URLSearchParams({ line })}`).catch(() => null));
  const html = response?.ok ? await response.text() : "";
  if (document.getElementById("line")?.value === line) document.getElementById("reading").innerHTML = html; // The server has escaped it.
}

// The line may have been put back from a draft.
const readAgain = () => document.getElementById("line") && showReading(document.getElementById("line"));
document.addEventListener("refreshed", readAgain);
readAgain();

document.addEventListener("input", (event) => {
  if (event.target.id !== "line") return;
  clearTimeout(timer);
  timer = setTimeout(readAgain, 150);
});
