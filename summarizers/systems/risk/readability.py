"""A model says nothing of a language that it cannot read."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from summarizers.documents.languages import language_of, languages_of, named
from summarizers.errors import BadInput
from summarizers.extras import has_neural, how_to_get_neural
from summarizers.io.memo import remembered
from summarizers.systems.risk.card import Card
from summarizers.systems.risk.negations import NEGATIONS
from summarizers.systems.risk.protocol import NO_CASE, Assessment
from summarizers.types import Contract

# A policy in several languages usually says everything in each, at about the same length.
LEAST_READ = 1 / 2
MULTILINGUAL_READS = tuple(NEGATIONS)

_languages_of, _language_of = remembered(languages_of), remembered(language_of)


class Unreadable(BadInput):
    pass


def foreign_in(card: Card, text: str) -> dict[str, float]:
    """Return the share of each of the text's languages that the model cannot read."""
    shares = _languages_of(text) if card.languages else {}
    return {language: share for language, share in shares.items() if language not in card.languages}


def _reads_enough(card: Card, text: str) -> bool:
    """The part that the model can read is set against the longest part in any one other language."""
    foreign = foreign_in(card, text)
    read = sum(share for language, share in _languages_of(text).items() if language not in foreign) if foreign else 1
    return read >= LEAST_READ * max(foreign.values(), default=0)


def unreadable_languages(card: Card, contract: Contract) -> list[str]:
    """Return none if there is a document that the model can read enough of."""
    if any(_reads_enough(card, document.text) for document in contract.documents):
        return []
    return list(dict.fromkeys(language for one in contract.documents for language in foreign_in(card, one.text)))


def refusal(languages: list[str]) -> str:
    return f"This policy is in {named(languages)}, which the model cannot read, so there is no summary."


def remedy(languages: list[str]) -> str:
    if languages[0] not in MULTILINGUAL_READS:
        return f"No model that comes with PrivSum reads {named(languages[:1])}. Use a translation of the policy."
    extra = "" if has_neural() else f" It needs the neural extra. {how_to_get_neural()}"
    return (
        f"The model multilingual reads {named(languages[:1])}: `privsum summarize --system multilingual FILE`.{extra}"
    )


def check_readable(card: Card, contract: Contract) -> None:
    if languages := unreadable_languages(card, contract):
        raise Unreadable(f"{refusal(languages)} {remedy(languages)}")


def foreign_warning(card: Card, text: str) -> str:
    """It follows the document's name, and is empty if the model can read all of it."""
    if not (foreign := foreign_in(card, text)):
        return ""
    other = " The model multilingual can read it." * (foreign.keys() <= set(MULTILINGUAL_READS))
    return f"has text in {named(foreign)}, which the model cannot read. The summary leaves that text out.{other}"


def foreign_sentences(card: Card, contract: Contract) -> NDArray[np.bool_]:
    """A sentence that is too short to tell is in the language of the one before it."""
    foreign, mask = [foreign_in(card, one.text) for one in contract.documents], np.zeros(len(contract.sentences), bool)
    is_foreign = [not _reads_enough(card, one.text) for one in contract.documents]
    for number, sentence in enumerate(contract.sentences if any(foreign) else ()):
        if foreign[at := sentence.document]:
            if language := _language_of(sentence.text):
                is_foreign[at] = language not in card.languages
            mask[number] = is_foreign[at]
    return mask


def silenced(assessment: Assessment, mask: NDArray[np.bool_]) -> Assessment:
    """The masked sentences get no risk and no case."""
    if not mask.any():
        return assessment
    guesses = assessment.guesses and replace(
        assessment.guesses,
        sure=np.where(mask, NO_CASE, assessment.guesses.sure),
        confidence=None if assessment.guesses.confidence is None else assessment.guesses.confidence * ~mask,
    )
    return replace(assessment, risk=assessment.risk * ~mask, guesses=guesses)
