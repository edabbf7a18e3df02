// Modules run only once the whole page has arrived. A form that is sent sooner waits for them, since the browser
// would send it without the header that they add, and the server would refuse it. So does a button that only they serve.
const loading = new AbortController();

function hold(event, again) {
  event.preventDefault();
  event.stopImmediatePropagation();
  document.addEventListener("DOMContentLoaded", again);
}

function holdForm(event) {
  hold(event, () => event.target.requestSubmit(event.submitter));
}

function holdButton(event) {
  const button = event.target.closest("button");
  if (button && !button.form) hold(event, () => button.click());
}

window.addEventListener("submit", holdForm, { capture: true, signal: loading.signal });
window.addEventListener("click", holdButton, { capture: true, signal: loading.signal });
document.addEventListener("DOMContentLoaded", () => loading.abort());
