// Copies the text beside a button. Without HTTPS there is no clipboard, and the text is only selected.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const link = button.parentElement.querySelector("input");
    link.select();
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(link.value);
    button.textContent = "Copied";
  });
}
