// Sends each answer as it is given. Without this, the form still sends them all with "Next".

const form = document.querySelector("form[data-save]");
const status = document.getElementById("saving");
const TYPING_PAUSE = 800;
const RETRY_AFTER = 3000;
const unsent = new Map();
let sending = false;
let leaving = false;
let typing;

function say(text) {
  // A screen reader should hear of a change, and not "Saved" after every click.
  if (status.textContent !== text) status.textContent = text;
}

// One at a time, so that an earlier answer cannot overtake a later one.
async function flush() {
  if (sending) return;
  sending = true;
  while (unsent.size && !leaving) {
    const [[field, value]] = unsent;
    const body = new URLSearchParams({ field, value });
    const response = await fetch(form.dataset.save, { method: "POST", body, keepalive: true }).catch(() => null);
    if (!response || response.status >= 500) {
      say("Not saved yet. Trying again…");
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
      continue;
    }
    if (unsent.get(field) === value) unsent.delete(field);
    if (response.ok) say("Saved");
    else if (response.status === 400) say(await response.text());
    else if (!leaving) location.replace(location.pathname); // They have moved on in another tab or on another device.
  }
  sending = false;
}

function send({ name, value }) {
  leaving = false;
  unsent.set(name, value);
  flush();
}

form.addEventListener("change", ({ target }) => send(target));
form.addEventListener("input", ({ target }) => {
  if (target.type !== "textarea") return;
  clearTimeout(typing);
  typing = setTimeout(() => send(target), TYPING_PAUSE);
});
form.addEventListener("submit", () => {
  clearTimeout(typing);
  leaving = true;
});
addEventListener("pageshow", ({ persisted }) => persisted && location.replace(location.pathname));
