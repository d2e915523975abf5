// The whole policy, with a cursor on one of its items.
import { isAnswered, isLabelled } from "./ledger.js";
import { deservesALook, paint, reveal } from "./marks.js";
import { byId, make, notify, say, settings } from "./page.js";
import { later, request } from "./server.js";
import { Sheet } from "./sheet.js";

export class Policy {
  cards = [];
  otherView = `${settings.url}queue/`;

  constructor(ledger, onShow) {
    Object.assign(this, { ledger, onShow });
  }

  get progress() {
    const [done, all] = [this.cards.filter(isLabelled), this.cards].map((some) => some.length.toLocaleString("en"));
    return `${done} of ${all} labelled`;
  }

  async start() {
    const policy = await this.#load();
    this.cards = policy.cards.map((card) => this.ledger.card({ ...card, text: policy.text, title: policy.title }));
    this.sheet = new Sheet(policy, this.cards);
    for (const card of this.cards) if (card.answer || deservesALook(card)) paint(this.sheet, card, false);
    say();
    byId("where").textContent = policy.title;
    byId("sheet").replaceChildren(this.sheet.element);
    byId("sheet").addEventListener("click", ({ target }) => {
      const card = this.sheet.unitAt(target);
      if (card && getSelection().isCollapsed) this.visit(card, { scroll: false });
    });
    const named = this.cards.find((card) => `#${card.number}` === location.hash);
    this.visit(named ?? this.cards.find((card) => !isAnswered(card)) ?? this.cards[0]);
  }

  /** To the next one without an answer, round from the top if need be. */
  advance() {
    const at = this.cards.indexOf(this.card);
    const next = [...this.cards.slice(at + 1), ...this.cards.slice(0, at)].find((card) => !isAnswered(card));
    const back = make("a", { href: settings.url }, "Back to the project");
    if (!next) notify("finished", "good", ["You have been through the whole policy. ", back]);
    this.visit(next ?? this.card);
  }

  step(direction) {
    this.visit(this.cards[this.cards.indexOf(this.card) + direction] ?? this.card);
  }

  leap(direction) {
    const at = this.cards.indexOf(this.card);
    const onward = direction > 0 ? this.cards.slice(at + 1) : this.cards.slice(0, at).reverse();
    this.visit(onward.find(deservesALook) ?? this.card);
  }

  visit(card, { scroll = true } = {}) {
    if (!card) return; // A key came before the policy did.
    if (card.text !== settings.text) return location.assign(`${settings.url}policies/${card.text}/#${card.number}`);
    const left = this.card;
    this.card = card;
    for (const one of [left, card]) if (one) this.repaint(one);
    if (scroll) reveal(this.sheet, card);
    if (settings.task === "risks") this.#markRun();
    this.onShow();
  }

  repaint(card) {
    if (this.sheet && card.text === settings.text) paint(this.sheet, card, card === this.card);
  }

  /** What one key can call neutral: from the cursor up to the next heading or highlight, and only what is in view. */
  #markRun() {
    const { sheet } = this;
    const lastPiece = (card) => sheet.piecesOf(card).at(-1);
    if (this.run) lastPiece(this.run.at(-1)).classList.remove("run-end");
    const bottom = byId("sheet").getBoundingClientRect().bottom;
    this.run = [this.card];
    for (let at = this.cards.indexOf(this.card) + 1; this.cards[at] && !isAnswered(this.card); at++) {
      const next = this.cards[at];
      const opensSection = sheet.isHeading(next) && !sheet.isHeading(this.run.at(-1));
      if (opensSection || deservesALook(next) || isAnswered(next) || lastPiece(next).getBoundingClientRect().bottom > bottom) break;
      this.run.push(next);
    }
    if (this.run.length > 1) lastPiece(this.run.at(-1)).classList.add("run-end");
  }

  async #load() {
    for (let failures = 0; ; failures++) {
      try {
        return await request(`policies/${settings.text}/items/`);
      } catch {
        say("The site is out of reach. Trying again…");
        await later(failures);
      }
    }
  }
}
