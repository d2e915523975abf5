"""A crawler often records something other than the policy. As a version, it would say that every clause was removed."""

import re

from summarizers.documents.words import words

BOT_WALL, ERROR_PAGE, STUB = "bot-wall", "error-page", "stub"
# In words. A policy may speak of errors and captchas too, so only a very short text is searched for signs.
SHORT, VERY_SHORT, FEWEST_WORDS = 300, 150, 20
SHRUNK_BY = 10
TITLE_LETTERS = 60
# A policy speaks of what may happen, and an error page of what has.
SUPPOSING = re.compile(r"\b(?:if|when|whether|unless|may|we use)\b[^.!?\n]*", re.I)
STOP = re.compile(r"\w[\"'”’)]?(?:\.(?![\w.])|。)")
SIGNS = {
    BOT_WALL: re.compile(
        r"(?:verify|verifying|confirm|prove|make sure) (?:that )?you(?: are|['’]re) (?:a |not a )?(?:human|robot|bot)\b"
        r"|are you a (?:human|robot)|checking (?:your browser|if the site connection)|just a moment(?:\.\.\.|…)"
        r"|enable (?:javascript|js)(?: and cookies)? (?:to (?:continue|run|view)|and disable)|javascript is disabled"
        r"|you(?: have|['’]ve|['’]re| are) (?:been )?(?:temporarily )?blocked\b|^\W*access denied"
        r"|unusual traffic from|too many requests|you must (?:log|sign) in to continue|sign in\s+to continue to"
        r"|(?:complete|solve) the (?:captcha|security check)|request unsuccessful|pardon our interruption|\bray id\b"
        r"|vous n['’]êtes pas un robot|dass sie (?:ein mensch|kein roboter) sind",
        re.I | re.M,
    ),
    ERROR_PAGE: re.compile(
        r"^\W*(?:error:? ?)?(?:40[0134]|410|429|50[0234])\W*(?:$|error|forbidden|not found|bad |internal|service un)"
        r"|page (?:was |could )?not (?:be )?found|(?:can['’]t|cannot|couldn['’]t|could not) find (?:the|that|this) page"
        r"|this page (?:isn['’]t|is not|is currently un|is un) ?available|this page (?:doesn['’]t|does not) exist"
        r"|something went wrong|an (?:unexpected )?error (?:has )?occurr?ed|internal server error|bad gateway"
        r"|service unavailable|gateway time-?out|we['’]ll be (?:right )?back|we ran into an issue|\btypeerror:"
        r"|seite (?:\w+ ){0,2}nicht (?:gefunden|verfügbar)|page (?:introuvable|non trouvée|n['’]est pas disponible)"
        r"|página no (?:encontrada|está disponible)",
        re.I | re.M,
    ),
}


def length_of(text: str) -> int:
    """Count its words, in any script. Beyond a short text's length, those between spaces are near enough."""
    spaced = text.count(" ")
    return spaced if spaced >= SHORT * 2 else len(words(text))


def failure_of(text: str) -> str:
    """Return what the text is if it is plainly no policy, and otherwise nothing."""
    if (length := length_of(text)) >= VERY_SHORT:
        return ""
    stated = SUPPOSING.sub("", text)
    is_title_only = length < FEWEST_WORDS and not STOP.search(text)
    return next((kind for kind, sign in SIGNS.items() if sign.search(stated)), STUB * is_title_only)


def has_an_errors_title(text: str) -> bool:
    """An archive may join several pages into one policy, and the first of them may have failed."""
    title = text[:TITLE_LETTERS].partition("\n")[0]
    return len(title) < TITLE_LETTERS and bool(SIGNS[ERROR_PAGE].match(title))


def has_collapsed(length: int, length_before: int) -> bool:
    """A page that lost nearly all its text is a notice, a menu or an error in words that no rule knows."""
    return length < SHORT and length * SHRUNK_BY < length_before
