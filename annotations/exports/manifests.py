"""What a manifest says of a snapshot: its counts, where its labels came from, and what a user must know."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from annotations.datasets.bias import bias_warnings
from annotations.datasets.models import Snapshot
from summarizers.corpora.credits import Credit
from summarizers.corpora.marks import PREDICTED
from summarizers.errors import BadInput
from summarizers.types import CLASSES


def provenance(snapshots: Sequence[Snapshot]) -> dict[str, Any]:
    credits = list(dict.fromkeys(credit for snapshot in snapshots for credit in snapshot.credits))
    return {"sources": list(map(asdict, credits)), "warnings": licence_warnings(credits)}


def licence_warnings(credits: Sequence[Credit]) -> list[str]:
    warnings = [
        f"{one.name or 'A source'} is for research only, and so is this export. {one}"
        for one in credits
        if one.research_only
    ]
    return warnings if credits else ["No credit or licence was stated for this data. Find out before you share it."]


def about_snapshot(snapshot: Snapshot) -> dict[str, Any]:
    totals: Counter[str] = Counter()
    classes: Counter[str] = Counter()
    categories: Counter[str] = Counter()
    origins: Counter[str] = Counter()
    authors: set[str] = set()
    for one in snapshot.contracts.defer("plain").iterator(chunk_size=20):
        if len(one.origins) + len(one.segment_origins) != one.labelled + one.categorised:
            raise BadInput(f"The snapshot {snapshot} does not record its labels' origins. Take a new one.")
        totals.update(services=1, documents=len(one.segmentations), sentences=one.sentences)
        totals.update(labelled=one.labelled, risky=one.risky, segments=one.categorised)
        classes.update(label for _, label, *_ in one.judgements)
        categories.update(name for segment in one.segments for name in segment[3])
        origins.update([*one.origins, *one.segment_origins])
        authors.update(author for *_, origin, author in one.spans if author and origin != PREDICTED)
    about = provenance([snapshot])
    if origins["model"]:
        about["warnings"].append(f"{origins['model']:,} of its labels were made by a model, not by people.")
    if totals["labelled"] and (unlabelled := totals["sentences"] - totals["labelled"]):
        about["warnings"].append(f"Nobody judged {unlabelled:,} sentences. An empty label does not mean neutral.")
    about["warnings"] += bias_warnings(snapshot)
    counts = {name: totals[name] for name in ("services", "documents", "sentences", "labelled", "risky", "segments")}
    return {
        "dataset": str(snapshot.dataset),
        "snapshot": snapshot.hash,
        "protocol": snapshot.protocol or None,
        "counts": counts
        | {
            "annotators": len(authors),
            "classes": {name: classes[name] for name in CLASSES if classes[name]},
            "categories": dict(sorted(categories.items())),
        },
        "origins": dict(sorted(origins.items())),
        **about,
    }
