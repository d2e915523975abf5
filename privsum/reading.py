"""This module summarises and classifies one policy."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from privsum.notebooks import allow_database, framed, warn
from summarizers.errors import BadInput
from summarizers.systems.budget import Budget, budget_of
from summarizers.systems.registry import DEFAULT
from summarizers.types import Document

if TYPE_CHECKING:
    from annotations.inference.printing import Printed

Source = str | PathLike[str]


@dataclass(frozen=True)
class Sentence:
    """A sentence has the fields of the command's JSON. Its `quote` is the whole clause."""

    text: str
    start: int | None
    end: int | None
    lead_in: str | None
    risk: float | None
    weak: bool
    case: str | None
    classification: str | None
    topic: str | None
    plain: str | None
    categories: list[str]
    quote: str
    share: float | None
    nearest: dict[str, Any] | None = None
    rewritten: dict[str, Any] | None = None


@dataclass(frozen=True)
class Summary:
    """A summary has the sentences that a system chose or wrote. From `classify`, it has all of the policy's."""

    system: str
    _printed: "Printed"
    _budget: Budget | None

    @property
    def source(self) -> str:
        return self._printed.source

    @property
    def unread(self) -> list[int]:
        """These pages could not be read, so the summary knows nothing of them."""
        return self.to_dict()["unread"]

    @property
    def language(self) -> str | None:
        """This is the ISO 639 code of the policy's main language, or None if it is too short to tell."""
        return self._printed.language

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [Sentence(**one) for one in self.to_dict()["sentences"]]

    @cached_property
    def usual(self) -> list[Sentence]:
        """These are the clauses that most services have, which are outside the summary's length."""
        return [Sentence(**one) for one in self.to_dict()["usual"]]

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self._printed.to_json(self.system))

    def __repr__(self) -> str:
        unread = f"unread={self.unread}, " if self.unread else ""
        return f"Summary(source={self.source!r}, system={self.system!r}, {unread}sentences={self.sentences!r})"

    def _repr_html_(self) -> str:
        from annotations.inference.printing import summaries_page

        return framed(summaries_page([self._printed], self.system, str(self._budget or "every sentence")))


def summarize(
    source: Source | None = None,
    *,
    text: str | None = None,
    system: str = DEFAULT,
    sentences: int | None = None,
    words: int | None = None,
    ratio: float | str | None = None,
    categories: str = "",
) -> Summary:
    """Summarise a file, a web address or a `text`, in six sentences unless another length is given."""
    from privsum_platform.reading import USUAL_BUDGET, Kit

    allow_database()
    budget = budget_of(sentences, words, ratio) or USUAL_BUDGET
    kit = Kit.of(system, categories)
    printed = kit.read(*_document(source, text), budget)
    warn(printed.cautions)
    return Summary(kit.system.name, printed, budget)


def classify(
    source: Source | None = None, *, text: str | None = None, model: str = DEFAULT, categories: str = ""
) -> Summary:
    """Give every sentence of a file, a web address or a `text` its probability of being risky."""
    from privsum_platform.reading import Kit

    allow_database()
    kit = Kit.for_classifying(model, categories)
    printed = kit.read(*_document(source, text), None)
    warn(printed.cautions)
    return Summary(kit.system.name, printed, None)


def _document(source: Source | None, text: str | None) -> tuple[str, Document]:
    from summarizers.documents.inputs import documents_at
    from summarizers.documents.readers import read_document

    if text is not None and not isinstance(text, str):
        raise BadInput("text= takes a string. For bytes, pass the name of their file.")
    if text is not None and source is None:
        return "The text", read_document(text.encode(errors="replace"), "The text")
    if source is None or text is not None:
        raise BadInput("Give either a file or an address, or text=, and not both.")
    if (
        "\n" in (name := fspath(source))
        or len(name) > 2000
        or ("://" not in name and max(map(len, name.encode(errors="replace").split(b"/"))) > 255)
    ):
        raise BadInput("That is not the name of a file or an address. Pass a policy's own words as text=.")
    (name, document), *others = islice(documents_at(name), 2)
    if others:
        raise BadInput(f"{source} holds several documents. Pass them one at a time.")
    if isinstance(document, BadInput):
        raise document
    return name, document
