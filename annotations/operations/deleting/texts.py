from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from annotations.corpus.models import Collection, Original, Policy, PolicyVersion
from annotations.datasets.actions import note_change
from annotations.datasets.models import Dataset
from annotations.datasets.references import references_in
from annotations.datasets.tasks import LockTestSplit, TakeSnapshot
from annotations.datasets.totals import tally_points
from annotations.experiments.models import Experiment
from annotations.inference.models import CategorySet, ExternalSystem, PracticeModel, RiskModel, ScoreSet, Summary
from annotations.jobs.models import Job
from annotations.labels.models import Label
from annotations.operations.deleting.preview import Deletion, Dependents, counted, erase, named
from annotations.own_cases.models import Candidate
from annotations.studies.models import Study
from annotations.trends.models import Question
from annotations.watching import actions as watching
from annotations.watching.models import Watch
from annotations.workbench.models import Project, Text


def of_policy(policy: Policy) -> Dependents:
    versions, service = policy.versions.all(), policy.service
    frozen = Dataset.objects.filter(snapshots__contracts__service=service)
    return Dependents(
        lost=[
            *counted(
                version=versions,
                file=Original.objects.filter(version__in=versions),
                label=Label.objects.filter(version__in=versions),
                verdict=_questions_about(policy).exclude(verdict=None),
            ),
            *named(f"Stored summaries of {service}", Summary.objects.filter(service=service)),
            *named("Its watch, with the log", Watch.objects.filter(policy=policy)),
        ],
        kept=[*_studies(Study.objects.filter(policies__service=service)), *_decisions(versions)],
        obstacles=_users_of(versions, frozen),
    )


def _remove_policy(policy: Policy) -> None:
    service = policy.service
    for results in (ScoreSet, CategorySet, Summary):
        results.objects.filter(service=service).delete()
    for watch in Watch.objects.filter(policy=policy):
        watching.stop(watch)
    _questions_about(policy).delete()
    erase(Policy.objects.filter(pk=policy.pk))
    for dataset in Dataset.objects.filter(collection=service.collection_id):
        tally_points(dataset)
        note_change(dataset)
    if not (service.policies.exists() or service.points.exists()):
        service.delete()


def _questions_about(policy: Policy) -> QuerySet[Question]:
    own = set(policy.versions.values_list("pk", flat=True))
    asked = Question.objects.filter(service=policy.service_id).values_list("pk", "versions")
    return Question.objects.filter(pk__in=[pk for pk, versions in asked if own.intersection(versions)])


def of_dataset(dataset: Dataset) -> Dependents:
    collection = dataset.collection
    versions = PolicyVersion.objects.filter(policy__service__collection=collection)
    frozen = Dataset.objects.exclude(pk=dataset.pk).filter(snapshots__contracts__service__collection=collection)
    models = [
        model.name
        for kind in (RiskModel, PracticeModel)
        for model in kind.objects.filter(snapshot__dataset=dataset).exclude(origin=kind.Origin.FOLD)
    ]
    obstacles = _users_of(versions, frozen, dataset)
    judging = Project.objects.filter(experiment__in=_experiments(dataset).values("pk")).exclude(source=collection)
    obstacles += [(one, "judges an experiment that was trained on it. Delete it first.") for one in judging]
    importing = Job.objects.unfinished().filter(batch__collection=collection)
    return Dependents(
        lost=[
            *counted(
                service=collection.services.all(),
                version=versions,
                label=Label.objects.filter(version__policy__service__collection=collection),
                reference=references_in(Dataset.objects.filter(pk=dataset.pk)),
                snapshot=dataset.snapshots.all(),
                verdict=Question.objects.filter(sample__dataset=dataset).exclude(verdict=None),
            ),
            *_handed_over(dataset),
            *named("Experiments, with their reports", _experiments(dataset)),
            *named("Prevalences, with their reports", dataset.trends.defer("results_json")),
            *named("Uploaded outputs", ExternalSystem.objects.filter(dataset=dataset)),
            *named("Watches that fill it, with their logs", Watch.objects.filter(dataset=collection.name)),
        ],
        kept=[
            *named("Models trained on it", models),
            *named("Projects that fill it, with their labels", Project.objects.filter(dataset=dataset)),
            *_studies(Study.objects.filter(policies__service__collection=collection)),
            *_decisions(versions),
        ],
        obstacles=[*obstacles, *((job, "is importing into it. Cancel that first.") for job in importing)],
    )


def _remove_dataset(dataset: Dataset) -> None:
    for watch in Watch.objects.filter(dataset=str(dataset)):
        watching.stop(watch, with_import=True)
    experiments, files = _experiments(dataset), set()
    jobs = Q(pk__in=list(experiments.values_list("job", flat=True)))
    Summary.objects.filter(outcome__experiment__in=experiments).delete()
    experiments.delete()
    jobs |= Q(result__preview__dataset=str(dataset))  # It quotes the text.
    (Job.objects.filter(jobs) | Job.objects.of(TakeSnapshot, LockTestSplit, dataset=dataset)).delete()
    for kind in (RiskModel, PracticeModel):
        models = kind.objects.filter(snapshot__dataset=dataset)
        files |= set(models.values_list("file", flat=True))
        models.filter(origin=kind.Origin.FOLD).delete()
        models.update(snapshot=None)
    dataset.snapshots.all().delete()
    dataset.releases.all().delete()
    erase(Collection.objects.filter(pk=dataset.collection_id))
    for kind in (RiskModel, PracticeModel):
        files -= set(kind.objects.values_list("file", flat=True))
    transaction.on_commit(lambda: list(map(default_storage.delete, files)))


def _handed_over(dataset: Dataset) -> list[str]:
    """Once their project has been deleted, the dataset has the only copy of released labels."""
    orphaned = dataset.releases.exclude(project__in=Project.objects.values("pk"))
    count = sum(map(len, orphaned.values_list("votes", flat=True).iterator(20)))
    return [f"The last copy of {count:,} label{'s' * (count > 1)} from deleted projects"] * bool(count)


def _experiments(dataset: Dataset) -> QuerySet[Experiment]:
    return Experiment.objects.filter(Q(dataset=dataset) | Q(training_snapshot__dataset=dataset))


def _users_of(
    versions: QuerySet[PolicyVersion], frozen: QuerySet[Dataset], own: Dataset | None = None
) -> list[tuple[Model, str]]:
    """List whatever holds labels on these texts, and would lose them."""
    has_text = Exists(Text.objects.filter(project=OuterRef("pk"), version__in=versions))
    projects = (Q(source=own.collection) if own else Q()) | Q(has_text)
    readers = Dataset.objects.filter(releases__segmentation__version__in=versions)
    return [
        *((one, "is a project on this text. Delete it first.") for one in Project.objects.filter(projects)),
        *(
            (one, "has this text in a snapshot. Delete that dataset first.")
            for one in dict.fromkeys([*frozen.distinct(), *readers.distinct()])
            if one != own
        ),
    ]


def _decisions(versions: QuerySet[PolicyVersion]) -> list[str]:
    decided = Candidate.objects.filter(segmentation__version__in=versions).exclude(accepted=None)
    return [f"{phrase} for own cases, without the text" for phrase in counted(decision=decided)]


def _studies(studies: QuerySet[Study]) -> list[str]:
    return named("Studies, with their own copy of the text", studies.distinct())


POLICY = Deletion(
    "policy", Policy.objects.exclude(current=None), of_policy, _remove_policy, "corpus:list", lambda one: one.full_title
)
DATASET = Deletion("dataset", Dataset.objects.all(), of_dataset, _remove_dataset, "datasets:list")
