"""Which languages a text is in. They are named by their ISO 639-1 codes."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from summarizers.documents.words import ANY_WORD, ENGLISH, words
from summarizers.errors import joined
from summarizers.io.memo import remembered

PASSAGES, PASSAGE_LETTERS = 24, 400
# Less of a language than this is an address, a list of cookies or a notice for one country.
LEAST_SHARE = 0.15
LEAST_CONFIDENCE = 0.4
# The two are also common in Polish and Czech.
ONLY_ENGLISH = ENGLISH - {"to", "by"}
# Without its curly quotes and dashes, most English is ASCII, whose words are found much faster.
PUNCTUATION = re.compile("[\u2010-\u2027]")
NO_LANGUAGE = ("und", "zxx")
# With this share of capitalised words, a passage lists people, companies or places. German prose has far fewer.
NAMES_FROM = 0.8
_NAMES = """
ar Arabic, bg Bulgarian, bn Bengali, bs Bosnian, ca Catalan, cs Czech, cy Welsh, da Danish, de German, el Greek,
en English, es Spanish, et Estonian, fa Persian, fi Finnish, fr French, ga Irish, he Hebrew, hi Hindi, hr Croatian,
hu Hungarian, id Indonesian, is Icelandic, it Italian, ja Japanese, ko Korean, la Latin, lt Lithuanian, lv Latvian,
ms Malay, mt Maltese, nl Dutch, no Norwegian, pl Polish, pt Portuguese, ro Romanian, ru Russian, sk Slovak,
sl Slovene, sr Serbian, sv Swedish, sw Swahili, ta Tamil, th Thai, tl Tagalog, tr Turkish, uk Ukrainian, ur Urdu,
vi Vietnamese, zh Chinese
"""
NAMES = dict(map(str.split, _NAMES.split(",")))


def languages_of(text: str) -> dict[str, float]:
    """Return each language's share, the greatest first. A text that is too short or too odd to tell has none."""
    passages = _passages(text)
    others = [passage for passage in passages if not _is_plainly_english(passage)]
    if len(others) < LEAST_SHARE * len(passages):
        return {"en": 1.0}
    found = Counter(filter(None, map(_identified, others))) + Counter(en=len(passages) - len(others))
    shares = {language: count / found.total() for language, count in found.most_common()}
    main = {language: share for language, share in shares.items() if share >= LEAST_SHARE}
    # A page with ten translations has little of each.
    return main if 1 - sum(main.values()) < LEAST_SHARE else shares


def language_of(text: str) -> str | None:
    """Return its main language. Once more than half of the passages agree, the rest cannot change that."""
    passages, others, found = _passages(text), [], Counter[str | None]()
    for number, passage in enumerate(passages, start=1):
        others += [passage] * (not _is_plainly_english(passage))
        if 2 * (number - len(others)) > len(passages):
            return "en"
    for passage in others:
        found[language := _identified(passage)] += 1
        if language and 2 * found[language] > len(passages):
            return language
    return next(iter(languages_of(text)), None)


def is_english(text: str) -> bool:
    """Say whether English rules can read it. False only on evidence."""
    return languages_of(text).keys() <= {"en"}


def named(languages: Iterable[str], joint: str = "and") -> str:
    return joined([NAMES.get(code, f"the language “{code}”") for code in languages], joint)


def _passages(text: str) -> list[str]:
    size = max(PASSAGE_LETTERS, len(text) // PASSAGES)
    return [text[at : at + PASSAGE_LETTERS] for at in range(0, max(1, len(text) - size // 2), size)]


def _is_plainly_english(passage: str) -> bool:
    """The identifier takes half a second and 100 MB to load, which an English policy is spared."""
    own = words(PUNCTUATION.sub(" ", passage))
    common = [word for word in own if word in ONLY_ENGLISH]
    return len(set(common)) >= 2 and len(common) >= 0.05 * len(own)


def _is_list_of_names(passage: str) -> bool:
    """Polish names are no Polish. A passage in capitals throughout is prose."""
    own = [word for word in ANY_WORD.findall(passage) if word[0].isalpha()]
    return not passage.isupper() and sum(word[0].isupper() for word in own) >= NAMES_FROM * len(own)


@remembered
def _identified(passage: str) -> str | None:
    if _is_list_of_names(passage):
        return None
    # A word that is repeated is no more evidence than it was once.
    language, _ = identifier().classify(" ".join(dict.fromkeys(passage.split())))
    return None if language in NO_LANGUAGE else language


@cache
def identifier() -> LanguageIdentifier:
    """Loading it takes half as much memory again as keeping it."""
    whole = LanguageIdentifier.from_model_file(MODEL_FILE)
    # Longer codes are mostly of dialects and creoles, and it would take an English table for Nigerian Pidgin.
    codes = {code for code in whole.labels if len(code) == 2 or code in NO_LANGUAGE}
    whole.set_languages(codes - {"nn"})  # Nynorsk counts as Norwegian.
    # A new one does not keep the other languages' weights.
    model = whole.nb_ptc, whole.nb_pc, whole.nb_classes, whole.tk_nextmove, whole.tk_output
    return LanguageIdentifier(*model, norm_probs=True, min_confidence=LEAST_CONFIDENCE, tk_row=whole.tk_row)
