import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from summarizers.errors import BadInput, unknown
from summarizers.io.tables import column_name
from summarizers.types import CLASSES

# Each role that a column can have, and the names by which it is recognised.
ROLES = {
    "text": ("text", "sentence", "sentence_text", "quote", "quote_text", "clause", "segment_text", "passage"),
    "label": ("label", "classification", "class", "labels", "risk_class"),
    "categories": ("categories", "category"),
    "service": ("service", "service_name", "company", "website", "site"),
    "document": ("document", "document_name", "doc"),
    "case": ("case",),
    "annotator": ("annotator", "annotator_id", "rater", "coder", "labeller", "labeler"),
    "note": ("note", "plain", "plain_english"),
    "fold": ("fold",),
    "group": ("group", "split_group"),
}
# The same, in a table of written references.
REFERENCE_ROLES = {
    "source": ("source", "original_text", "source_text", "clause", "quote", "passage", "text"),
    "reference": ("reference", "references", "reference_summary", "summary", "summaries"),
    "id": ("uid", "id"),
    "author": ("author", "writer", "annotator"),
    **{role: ROLES[role] for role in ("service", "document", "fold", "group")},
}
# The same, in a table of dated documents.
HISTORY_ROLES = {
    "service": (*ROLES["service"], "domain"),
    "document": (*ROLES["document"], "document_type", "terms_type", "type", "title"),
    "date": ("date", "recorded", "recorded_at", "fetch_date", "fetched", "crawl_date", "timestamp"),
    "text": ("text", "policy_text", "document_text", "content", "body", "markdown", "html"),
}
ALL_ROLES = tuple(ROLES | REFERENCE_ROLES | HISTORY_ROLES)


class NeedsHint(BadInput):
    """A hint mends it. A command adds the `options` that give one, which a page does not have."""

    options = "--column ROLE=NAME"


class UnknownLabel(NeedsHint):
    options = "--class VALUE=CLASS or --categories"


@dataclass(frozen=True)
class Hints:
    """`columns` gives a role's column, or nothing to leave the role out. `classes` gives a value's class, or nothing
    for no label. With `categories`, a label that is no class is a category.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    classes: Mapping[str, str] = field(default_factory=dict)
    categories: bool = False

    def __post_init__(self) -> None:
        if odd := sorted(self.columns.keys() - set(ALL_ROLES)):
            raise unknown("role of a column", odd[0], ALL_ROLES)
        if odd := sorted(set(self.classes.values()) - {*CLASSES, ""}):
            raise unknown("class", odd[0], CLASSES)

    def only(self, *roles: str) -> Self:
        return replace(self, columns={role: column for role, column in self.columns.items() if role in roles})

    def roles_in(self, columns: Sequence[str], file: str, roles: Mapping[str, Sequence[str]] = ROLES) -> dict[str, str]:
        """Return the column of each role that has one."""
        if odd := next((role for role, column in self.columns.items() if column and role not in roles), None):
            raise BadInput(f"{file} has no use for a column of the role {odd}. Its roles: {', '.join(roles)}.")
        stated = {role: column_name(column) for role, column in self.columns.items()}
        if missing := next((role for role, column in stated.items() if column and column not in columns), None):
            raise BadInput(f"{file}: {unknown('column', self.columns[missing], filter(None, columns))}")
        free = [column for column in columns if column not in stated.values()]
        guessed = {role: next((name for name in names if name in free), "") for role, names in roles.items()}
        return {role: column for role, column in (guessed | stated).items() if column}


def value_key(value: str) -> str:
    """A key is the same for a label however a spreadsheet spelt it."""
    return re.sub(r"(?<=\d)[.,]0+$", "", " ".join(value.casefold().split()))


def pairs_in(lines: Sequence[str], example: str) -> dict[str, str]:
    """Read lines such as `risky=bad`."""
    pairs = [line.rpartition("=") for line in lines if line.strip()]
    if odd := next((right for left, _, right in pairs if not left.strip()), None):
        raise BadInput(f"{odd!r} needs a name on each side of an equals sign, as in {example}.")
    return {left.strip(): right.strip() for left, _, right in pairs}
