from collections.abc import Iterable

from annotations.datasets.models import FrozenContract


def bias_warnings(contracts: Iterable[FrozenContract]) -> list[str]:
    partial = assisted = read = sentences = 0
    choosers, models = set[str](), set[str]()
    for one in contracts:
        if one.chosen_by and one.sentences_read < one.sentences:
            partial, read, sentences = partial + 1, read + one.sentences_read, sentences + one.sentences
            choosers.update(one.chosen_by)
        assisted += bool(one.suggested_by)
        models.update(one.suggested_by)
    warnings = []
    if partial:
        warnings.append(
            f"Biased labels: in {_services(partial)}, annotators settled only {read / sentences:.0%} of the sentences, "
            f"and {' and '.join(sorted(choosers))} chose which. A risk that was not chosen stays unlabelled, so "
            "results favour whatever chose, and recall is overstated. A test-set project gives labels without this "
            "bias."
        )
    if assisted:
        warnings.append(
            f"In {_services(assisted)}, annotators saw suggestions from {' and '.join(sorted(models))}, which may have "
            "swayed their labels in its favour."
        )
    return warnings


def _services(count: int) -> str:
    return f"{count} service{'s' * (count != 1)}"
