// What the server put on the page, and the few ways in which the other modules build on it.
export const settings = JSON.parse(document.getElementById("settings").textContent);
export const cases = new Map(settings.cases.map((one) => [one.key, one]));
export const byId = (id) => document.getElementById(id);

/** Children that are strings become text, never markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function badge(name) {
  const element = make("span", { className: "badge" }, name);
  element.dataset.class = name;
  return element;
}

export function describe(label) {
  const parts = [...(label.classes.length ? label.classes : ["none"]).map(badge), cases.get(label.case)?.title];
  return parts.filter(Boolean).flatMap((part) => [" ", part]).slice(1);
}

export function describeAnswer(answer) {
  return answer?.state === "labelled" ? describe(answer) : [answer?.state === "skipped" ? "skipped" : "no label"];
}

/** A notice replaces an earlier one with its name. Each action is a button's text and what it does. */
export function notify(name, kind, content, actions = {}) {
  const buttons = Object.entries(actions).map(([text, act]) => {
    const onclick = () => {
      dismiss(name);
      act();
      byId("sheet").focus({ preventScroll: true });
    };
    return make("button", { onclick }, text);
  });
  const notice = make("div", { className: `notice row ${kind}`, id: `notice-${name}`, role: "alert" });
  notice.append(make("span", {}, ...content), ...buttons);
  dismiss(name);
  byId("notices").append(notice);
}

export const dismiss = (name) => byId(`notice-${name}`)?.remove();

/** In place of the text, when there is nothing to label. */
export function say(...content) {
  byId("message").replaceChildren(...content);
  byId("message").hidden = !content.length;
  for (const id of ["sheet", "where", "panel"]) byId(id).hidden = content.length > 0;
  if (content.length) byId("claim").hidden = true;
}
