// How an item looks in the text. A highlight is underlined and a label is named, so colour is never alone.
import { isLabelled } from "./ledger.js";
import { settings } from "./page.js";

const QUIET = settings.task === "risks" ? ["neutral"] : [];

export function isHighlighted(card) {
  return settings.task === "risks" && Boolean(card.suggestion?.classes.some((name) => !QUIET.includes(name)));
}

/** Unmarked, a blind sentence would look like one that the model calls harmless. */
export const isUnaided = (card) => settings.highlights && card.risk === undefined;
export const deservesALook = (card) => isHighlighted(card) || isUnaided(card);

export function paint(sheet, card, isCurrent) {
  const classes = isLabelled(card) ? card.answer.classes.filter((name) => !QUIET.includes(name)) : [];
  const tags = [...classes, card.answer?.state === "skipped" && "skipped", card.answer?.flag && "flagged"];
  const pieces = sheet.piecesOf(card);
  for (const piece of pieces) {
    piece.classList.toggle("current", isCurrent && !card.unplaced);
    piece.classList.toggle("labelled", isLabelled(card));
    piece.classList.toggle("suggested", isHighlighted(card) && !isLabelled(card));
    piece.classList.toggle("unaided", isUnaided(card) && !isLabelled(card));
    piece.dataset.class = isLabelled(card) ? (classes[0] ?? "") : isHighlighted(card) ? card.suggestion.classes[0] : "";
    piece.dataset.tags = piece === pieces.at(-1) ? tags.filter(Boolean).join(", ") : "";
  }
}

/** Scrolls only when the item nears an edge, so that the eye can stay where it is. */
export function reveal(sheet, card, { centre = false } = {}) {
  const [piece] = sheet.piecesOf(card);
  if (!piece) return;
  const pane = sheet.element.parentElement;
  for (let tries = 0; tries < 2; tries++) {
    const [own, last, frame] = [piece, sheet.piecesOf(card).at(-1), pane].map((one) => one.getBoundingClientRect());
    const margin = frame.height / 5;
    if (!centre && own.top > frame.top + margin / 2 && last.bottom < frame.bottom - margin) return;
    pane.scrollTop += own.top - frame.top - margin;
  }
}
