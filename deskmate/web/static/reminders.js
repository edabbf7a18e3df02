// Shows the QR code as soon as the phone has been set up. The refresh that follows each reply fetches it.

document.addEventListener("replied", (event) => {
  if (event.target.id === "phone") history.replaceState(null, "", "./reminders?code=1");
});

// The code is a secret, so a reload does not show it again.
function forgetTheCode() {
  if (document.querySelector(".pairing")) history.replaceState(null, "", "./reminders");
}
document.addEventListener("refreshed", forgetTheCode);
forgetTheCode();

function nameTheServer() {
  const through = document.getElementById("through");
  if (through) through.textContent = document.querySelector("[name=server]").value.trim() || through.dataset.default;
}
document.addEventListener("input", nameTheServer);
document.addEventListener("refreshed", nameTheServer);
