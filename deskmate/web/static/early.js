// Modules run only once the whole page has arrived. A form that is sent sooner waits for them, since the browser
// would send it without the header that they add, and the server would refuse it.
function holdForm(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
  document.addEventListener("DOMContentLoaded", () => event.target.requestSubmit(event.submitter));
}

window.addEventListener("submit", holdForm, { capture: true });
document.addEventListener("DOMContentLoaded", () => window.removeEventListener("submit", holdForm, { capture: true }));
