"""These rules say whether a sentence says the opposite of a good or neutral line. The rules are for English, like those
for promises.

A case is found by its words, which a sentence shares with its opposite. So a line that denies something needs a
sentence that denies too, and a line that affirms needs one that does not. In doubt there is no line.
"""

from summarizers.io.memo import remembered
from summarizers.systems.risk.promises import BROKEN_OFF, DENIAL, OPENING_CONDITION, TAKEN_BACK, is_promise, pattern
from summarizers.types import Case, Sentence

# Ways of saying no without a negation, and negations that deny nothing.
REFUSAL = pattern(
    r"""\b(?:prohibit\w*|forbid\w*|disclaim\w*|disregard\w*|ignor(?:e|es|ed)|non-?(?:exclusive|refundable)|unable
    |no\ longer|against\ the\ rules|to\ themselves|(?:leave|leaves)\ [\w\ ]+\ alone|stops\ even)\b"""
)
NO_DENIAL = pattern(
    r"""(?-i:Do\ Not\ (?:Track|Sell))|do[\ -]not[\ -](?:track|sell)(?=\W*(?:browser|signal|setting|header|request|DNT))
    |(?:choose|prefer|elect)\ not|(?:not|no\ longer)\ (?:wish|want)"""
)
ASIDE = pattern(
    r"""\([^()]*\)|,\ not\ (?:your|the)\b[^,;\n]*
    |\b(?:if|unless|when|whenever|where|once|until|whether|because|that|which|who|as|so|but|and)\b
    (?<!(?:note|\ say)\ that)(?<!(?:agree|aware)\ that)(?<!acknowledge\ that)(?<!understand\ that)[^,;\n]*"""
)
# A line that sets a limit is as true of "only if" as of "not unless".
LIMIT = pattern(
    r"\b(?:only|before|still|without|minimum|exception|limit\w*|confidential|own\ risk|may\ break|yourself|not\ for)\b"
)
UNLIMITED = pattern(r"\b(?:indefinitely|forever|for\ any\ purpose|(?:is|have)\ no\ (?:minimum|age\ limit))\b")
TAKEN_AWAY = pattern(
    r"""\bwithout\ (?:\w+\ ){0,3}(?:consent|permission|notice|notif|warning|asking|telling)|\bis\ impossible
    |\byou\ (?:\w+\ )?(?:waive|forfeit|surrender|lose|give\ up)\b
    |\bwe\ (?:\w+\ )?(?:own|reject|deny|refuse(?!\ to))\b"""
)
# An item such as "send spam;" claims nothing, and its "You must not:" may be too far above it to be known.
STATEMENT = pattern(r"^\W*(?:we|you)\b|^\W*\w+(?:\W+\w+){0,5}?\W+(?:is|are|will|shall|may|can|does)\b")
DUTY = pattern(r"\b(?:only|must|(?:own|sole)\ risk|solely|as\ is)\b")


def contradicts(sentence: Sentence, case: Case) -> bool:
    """A risky line is not judged here, since the rules for promises guard those."""
    return not case.is_risky and _contradicts(
        f"{sentence.lead_in}\n{sentence.text}" if sentence.lead_in else sentence.text, case
    )


@remembered
def _contradicts(text: str, case: Case) -> bool:
    text = NO_DENIAL.sub("", text)
    is_good, main = case.classification == "good", _main_clause(text)
    denies = _denies(main)
    if is_good and not denies and TAKEN_AWAY.search(main):
        return True
    if LIMIT.search(case.title):
        unlimited = UNLIMITED.search(main)
        if unlimited and not _denies(main[: unlimited.start()]):
            return True
        return is_good and denies and not is_promise(text)
    if not _denies(_main_clause(NO_DENIAL.sub("", case.title))):
        return denies
    if is_good:
        return not (denies or is_promise(text)) or bool(TAKEN_BACK.search(text))
    return bool(STATEMENT.search(main)) and not (_denies(text) or DUTY.search(text))


def _main_clause(text: str) -> str:
    return ASIDE.sub("", OPENING_CONDITION.sub("", text))


def _denies(text: str) -> bool:
    return bool(REFUSAL.search(text) or DENIAL.search(BROKEN_OFF.sub("", text)))
