// Enter in the filter must not send its form. The list may be swapped, so this listens on the page.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-filter]")) event.preventDefault();
});
