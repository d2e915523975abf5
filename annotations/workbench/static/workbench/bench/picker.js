// A list to choose from by typing: the cases, or the annotator's history.
import { byId, make } from "./page.js";
import { search } from "./search.js";

const MOST_SHOWN = 100;
const dialog = byId("picker");
const input = dialog.querySelector("input");
let offered = [];
let shown = [];
let active = 0;
let chosen = () => {};

/** An option has `words` to search and `content` to show. `then` is given the choice, and whether Shift was down. */
export function pick({ title, hint, about = "" }, options, then) {
  byId("picker-about").textContent = about;
  byId("picker-about").hidden = !about;
  byId("picker-title").textContent = title;
  byId("picker-hint").textContent = hint;
  [offered, chosen, input.value] = [options, then, ""];
  filter();
  dialog.showModal();
}

function filter() {
  shown = search(offered, input.value).slice(0, MOST_SHOWN);
  const rows = shown.map((option, at) => {
    const onclick = (event) => choose(option, event);
    return make("li", { id: `option-${at}`, role: "option", onclick }, ...option.content());
  });
  const nothing = make("li", { className: "muted", role: "option", ariaDisabled: true }, offered.length ? "Nothing matches." : "Nothing yet.");
  byId("options").replaceChildren(...(rows.length ? rows : [nothing]));
  input.removeAttribute("aria-activedescendant");
  activate(0);
}

function activate(at) {
  if (!shown[at]) return;
  active = at;
  [...byId("options").children].forEach((row, number) => (row.ariaSelected = number === at));
  input.setAttribute("aria-activedescendant", `option-${at}`);
  byId(`option-${at}`).scrollIntoView({ block: "nearest" });
}

function choose(option, event) {
  dialog.close();
  chosen(option, event.shiftKey);
}

input.addEventListener("input", filter);
input.addEventListener("keydown", (event) => {
  if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.key === "Escape") dialog.close();
  else if (event.key !== "Enter") activate(active + (event.key === "ArrowDown" ? 1 : -1));
  else if (shown[active]) choose(shown[active], event);
});
