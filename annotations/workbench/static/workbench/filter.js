// Narrows a list of tick boxes to those with the typed words. The list may be swapped, so this listens on the page.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-filter]")) return;
  const words = target.value.toLowerCase().split(/\s+/);
  for (const choice of target.closest("fieldset").querySelectorAll(".choice")) {
    choice.hidden = !words.every((word) => choice.textContent.toLowerCase().includes(word));
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-filter]")) event.preventDefault();
});
