// A passage or a whole policy on screen. Offsets count code points, as the server's do, and never UTF-16 units.
import { make } from "./page.js";

const LINES_IN_A_BLOCK = 40;
const isSpace = (character) => /\s/.test(character);

export class Sheet {
  #pieces = [];
  #byNumber = new Map();

  /** The passage begins at the offset `opens`. `units` are its sentences or segments, in order. */
  constructor({ passage, opens = 0, headings = [] }, units) {
    Object.assign(this, { characters: Array.from(passage), opens, units });
    this.element = make("article", { dir: "auto" });
    const headingEnds = new Set(headings.map(([, end]) => end));
    let next = 0;
    let block;
    this.#lines().forEach(([start, end], count) => {
      const line = make(headingEnds.has(end) ? "h3" : "p");
      for (let at = start; at < end; ) {
        while (units[next]?.end <= at) next++;
        const unit = units[next]?.start <= at ? units[next] : null;
        const stop = Math.min(end, unit?.end ?? units[next]?.start ?? end);
        line.append(this.#piece(at, stop, unit));
        at = stop;
      }
      if (count % LINES_IN_A_BLOCK === 0) this.element.append((block = make("div")));
      block.append(line);
    });
  }

  slice(start, end) {
    return this.characters.slice(start - this.opens, end - this.opens).join("");
  }

  piecesOf(unit) {
    return this.#byNumber.get(unit.number) ?? [];
  }

  unitAt(element) {
    return element.closest(".unit")?.unit;
  }

  isHeading(unit) {
    return this.piecesOf(unit)[0].parentElement.matches("h3");
  }

  /** The offset one word on from `offset`. A start stays at a word's start, and an end at a word's end. */
  byWord(offset, direction, isEnd) {
    const inWord = (at) => at >= 0 && at < this.characters.length && !isSpace(this.characters[at]);
    for (let at = offset - this.opens + direction; at >= 0 && at <= this.characters.length; at += direction) {
      if (isEnd ? inWord(at - 1) && !inWord(at) : inWord(at) && !inWord(at - 1)) return at + this.opens;
    }
    return offset;
  }

  /** What is selected here, without the spaces at its ends. */
  selection() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    if (!range || range.collapsed || !this.element.contains(range.startContainer)) return null;
    const touched = this.#pieces.filter((piece) => range.intersectsNode(piece.firstChild));
    if (!touched.length) return null;
    const within = (piece, node, offset, otherwise) =>
      node === piece.firstChild ? piece.start + Array.from(node.data.slice(0, offset)).length : otherwise;
    let start = within(touched[0], range.startContainer, range.startOffset, touched[0].start);
    let end = within(touched.at(-1), range.endContainer, range.endOffset, touched.at(-1).end);
    while (start < end && isSpace(this.slice(start, start + 1))) start++;
    while (start < end && isSpace(this.slice(end - 1, end))) end--;
    return start < end ? { start, end } : null;
  }

  /** Paints a span, or none, without touching the text's elements. */
  highlight(span) {
    CSS.highlights?.delete("span");
    const touched = span ? this.#pieces.filter((piece) => piece.start < span.end && span.start < piece.end) : [];
    if (!touched.length || !CSS.highlights) return;
    const [first, last, range] = [touched[0], touched.at(-1), new Range()];
    range.setStart(first.firstChild, this.slice(first.start, Math.max(first.start, span.start)).length);
    range.setEnd(last.firstChild, this.slice(last.start, Math.min(last.end, span.end)).length);
    CSS.highlights.set("span", new Highlight(range));
  }

  #lines() {
    const lines = [];
    for (let start = 0; start < this.characters.length; ) {
      const found = this.characters.indexOf("\n", start);
      const end = found < 0 ? this.characters.length : found;
      if (end > start) lines.push([start + this.opens, end + this.opens]);
      start = end + 1;
    }
    return lines;
  }

  #piece(start, end, unit) {
    const piece = make("span", { start, end, unit }, this.slice(start, end));
    this.#pieces.push(piece);
    if (unit) {
      piece.className = "unit";
      this.#byNumber.set(unit.number, [...this.piecesOf(unit), piece]);
    }
    return piece;
  }
}
