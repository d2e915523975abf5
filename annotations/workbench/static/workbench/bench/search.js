// Ranking a list by what was typed. People type a policy's words and cases are in plain English, so some words will miss.
const wordsOf = (text) => text.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
const stemOf = (word) => word.replace(/(?<=.{4})(ations?|ions?|ing|ies|e[ds]?|s|y)$/, "");

/** Those that have any of the words. A rare word counts for more, and equals keep their order. */
export function search(options, typed) {
  const stems = wordsOf(typed).map(stemOf);
  if (!stems.length) return options;
  const texts = options.map(({ words }) => ` ${wordsOf(words).join(" ")}`);
  const scores = texts.map(() => 0);
  for (const stem of stems) {
    const fits = texts.map((text) => (text.includes(` ${stem}`) ? 1 : text.includes(stem) ? 0.3 : 0));
    const rarity = Math.log(1 + texts.length / (1 + fits.filter(Boolean).length));
    fits.forEach((fit, at) => (scores[at] += fit * rarity));
  }
  return [...options.keys()].filter((at) => scores[at]).sort((a, b) => scores[b] - scores[a]).map((at) => options[at]);
}
