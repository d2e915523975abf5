"""These rules tell a promise ("we never sell your data") from a risk that is worded with a negation ("we are not
liable").

A promise has the very words of the risk that it rules out, and a corpus labels too few to learn them from. But the
risks that are worded as denials are of a few kinds, so a denial in the main clause is a promise unless it is one of
those. The rules are for English.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from summarizers.documents.words import NEGATION
from summarizers.io.memo import remembered


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


DENIAL = re.compile(
    rf"{NEGATION.pattern}|\b(?:free (?:of(?! charge)|from)|(?<=we )refuse to|refrains? from|zero"
    r"|without (?:any |ever )?(?:third|track|ads\b|advert|collect|shar|sell|stor|logg|cookie))",
    re.IGNORECASE,
)
OPENING_CONDITION = pattern(r"^(?:if|when|once|should|where|unless|even|in\ the\ event|in\ case|because|after)\b[^,]*,")
# Before a denial, these show that it is an aside in a sentence that claims something else.
CLAIM = pattern(
    r"""\b(?:if|whether|even|unless|when|where|who|which|while|because|includ\w+|such\ as|but|reserves?|waives?|grants?
    |although|agrees?\ to|indemnif\w+
    |(?:may|might|can|must|shall|will|do|does)\ +(?!be\ *$|under\ *$|in\ *$|at\ *$)\w+
    |we\ (?:also\ )?(?:use|collect|share|receive|obtain|retain|store|track|transfer)(?!\W*$))\b"""
)
# A denial of something that would have protected the user.
PROTECTION = pattern(
    r"""^\W*(?:\w+\W+){0,3}?(?:liab|responsib|guarantee|(?<!a\ )warrant
    |representation|class\b|all\ of|control|obligat|obliged|duty|promise|ensure
    |exceed|event\b|respond|honou?r|recogni[sz]e\ (?:do|browser)|support|notif|notice|tell\b|inform\b|warn|refund
    |compensat|able\b|possible|appl(?:y|ies)|cover|affect|opt|entitled|(?:allow(?:ed)?|permit(?:ted)?|let)\ you
    |required\ to|need|have\ to|ask\ (?:you\ )?(?:first|before|for\ (?:your\ )?(?:consent|permission)))"""
)
ABOUT_THE_USER = pattern(
    r"\b(?:you|users?)\W+(?:(?:will|shall|may|must|can|ca|wo|do|are|have|agree|also|hereby)\W*){0,3}$"
)
# What the user is spared, as opposed to what the user may not do.
BURDEN = pattern(
    r"""^\W*(?:\w+\W+){0,2}?(?:have\ to|need|required|asked|forced|bound|obliged|waiv|giv\w+\ up|los|grant|tracked
    |followed|profiled|shown|charged|liable|responsible|owe|see\ (?:\w+\ )?ad)"""
)
TAKEN_BACK = pattern(
    r"\b(?:but|however|although|though|yet|instead)\b(?!.*\b(?:not|never|no)\b).*\b(?:may|can|do|does|will)\b"
)
# An exception takes a promise back too, unless it is in the user's own hands.
EXCEPTION = pattern(
    r"\b(?:except|unless|other\ than|apart\ from)\b(?!.*\b(?:consent|permission|you\ \w+|break|violat))"
)
BROKEN_OFF = re.compile(
    r"\bat no (?:cost|charge)|\bno (?:reason|longer|matter|later|more than|less than)|\bor not?\b", re.I
)


@remembered
def is_promise(text: str) -> bool:
    main = BROKEN_OFF.sub("", OPENING_CONDITION.sub("", text))
    denial = DENIAL.search(main)
    if denial is None:
        return False
    before, after = main[: denial.start()], main[denial.end() :]
    if CLAIM.search(before) or TAKEN_BACK.search(after) or EXCEPTION.search(after):
        return False
    if ABOUT_THE_USER.search(before):
        return bool(BURDEN.match(after))
    return not PROTECTION.match(after)


def are_promises(texts: Sequence[str]) -> NDArray[np.bool_]:
    return np.array(list(map(is_promise, texts)), dtype=bool)
