"""Cross-validation folds that keep each group of services together."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping

DEFAULT_FOLDS = 5


def assign_folds(groups: Mapping[str, str], count: int, earlier: Mapping[str, int] | None = None) -> dict[str, int]:
    """Each service's fold, from 0. A group keeps the fold that it had, and a new one joins the smallest.

    When new text joins groups from different folds, they all move to the fold that most of them were in.
    """
    members = defaultdict(list)
    for service, group in sorted(groups.items()):
        members[group].append(service)
    folds: dict[str, int] = {}
    new = []
    for services in members.values():
        if had := Counter(earlier[service] for service in services if earlier and service in earlier):
            folds |= dict.fromkeys(services, had.most_common(1)[0][0])
        else:
            new.append(services)
    sizes = Counter(folds.values())
    for services in sorted(new, key=lambda services: (-len(services), hashlib.sha256(services[0].encode()).digest())):
        smallest = min(range(count), key=sizes.__getitem__)
        folds |= dict.fromkeys(services, smallest)
        sizes[smallest] += len(services)
    return folds
