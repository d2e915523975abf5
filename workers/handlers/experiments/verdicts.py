from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from django.utils import formats, timezone

from annotations.datasets.freezing import digest
from annotations.experiments.judging import Judged, projects_of
from annotations.experiments.models import Experiment
from annotations.workbench import verdicts
from annotations.workbench.models import Task
from summarizers.evaluation import judged
from summarizers.evaluation.estimates import few_services
from workers.handlers.experiments.pools import Share, shares_of


def take_verdicts(experiment: Experiment) -> Judged:
    systems: dict[tuple[str, str], list[str]] = defaultdict(list)
    for project in projects_of(experiment):
        systems[project.task, project.pool["budget"]] += project.pool["systems"]
    known = {task: verdicts.in_pools(experiment.pk, task) for task, _ in systems}
    taken = Judged()
    for (task, budget), names in systems.items():
        shares = partial(shares_of, experiment, task, budget, names)
        sizes = [(len(share.wanted), len(share.verdicts(known[task]))) for share in shares()]
        if not any(found for _, found in sizes):
            continue
        counted = _counted(sizes)
        for share, counts in zip(shares(), counted, strict=True):
            _score(taken, share, share.verdicts(known[task]), is_counted=counts)
        if not all(counted):
            warning = (
                f"At {budget}, the {'lines' if task == Task.OUTPUTS else 'pooled sentences'} of {sum(counted)} of the "
                f"{len(sizes)} services are all judged and undisputed. Scores from verdicts are on those alone."
            )
            taken.warnings.append(" ".join([warning, *(few_services(sum(counted)) if any(counted) else ())]))
    if any(known.values()):
        count = sum(len(own) for kind in (taken.sentences, taken.lines) for own in kind.values())
        taken.signature = f"resolved:{count}|sha256:{digest([taken.sentences, taken.lines])[:12]}"
        taken.taken = formats.date_format(timezone.localtime(), "j M Y, H:i")
    return taken


def _counted(sizes: Sequence[tuple[int, int]]) -> list[bool]:
    """Say whether each service is wholly judged, from the numbers of verdicts that it wants and has.

    One that needed nothing counts only once the queue has come to its place. Such services have the best precision,
    and would otherwise make up most of a pool that has just begun.
    """
    unreached = next((at for at, (wanted, found) in enumerate(sizes) if wanted and not found), len(sizes))
    return [found == wanted and bool(wanted or at < unreached) for at, (wanted, found) in enumerate(sizes)]


def _score(taken: Judged, share: Share, own: dict, *, is_counted: bool) -> None:
    example, judges_lines = share.tested.example, share.task == Task.OUTPUTS
    if own:
        kept = (taken.lines if judges_lines else taken.sentences).setdefault(example.service, {})
        kept |= {str(one): verdict.name for one, verdict in own.items()}
    for outcome, output in share.outputs.items():
        scores, chosen = taken.scores.setdefault(str(outcome), {}), output.sentences or []
        if judges_lines:
            scores |= judged.faithfulness(output.lines, example, own) if is_counted else {}
        else:
            scores["judged_after"] = judged.share_judged(chosen, example, own)
            scores |= judged.precisions(chosen, example, own) if is_counted else {}
