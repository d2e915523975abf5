from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from annotations.datasets.models import Dataset
from summarizers.corpora.credits import Credit


def credit_fields(
    dataset: Dataset | None, known: Sequence[Credit], credit: str, licence: str, *, has_new_data: bool
) -> dict[str, Any]:
    """A typed credit that comes with new data joins the earlier ones. One that comes alone corrects the last typed."""
    said, credits = (dataset.credit, dataset.credits) if dataset else ("", [])
    typed = [Credit.stated(credit, licence)] if credit or licence else []
    wrong = next((one for one in reversed(credits) if not one.name), None)
    if wrong and typed and typed[0] not in credits and not has_new_data:
        typed = [Credit.stated(credit or wrong.credit, licence or wrong.licence)]
        if typed != [wrong]:
            credits.remove(wrong)
            said = said.replace(str(wrong), "", 1).strip()
    added = [one for one in dict.fromkeys([*known, *typed]) if one not in credits]
    return {"credit": " ".join([said, *map(str, added)]).strip(), "sources": list(map(asdict, credits + added))}
