from collections.abc import Mapping, Sequence

from django.db import transaction

from annotations.corpus.models import Batch, Collection, Service
from annotations.datasets.actions import dataset_name, note_change
from annotations.datasets.models import ALIGNERS, Dataset, ReleasedLabels
from summarizers.errors import BadInput


@transaction.atomic
def take_releases(name: str, releases: Sequence[ReleasedLabels], *, credit: str, is_test_set: bool) -> Dataset:
    """The releases are one project's, and unsaved. The dataset is made if there is none of that name."""
    project = releases[0].project
    services = {release.segmentation.version.policy.service for release in releases}
    collection, is_new = Collection.objects.get_or_create(name=dataset_name(name))
    if is_new:
        Batch.objects.create(collection=collection, published=True)
        Dataset.objects.create(collection=collection, aligner=next(iter(ALIGNERS)), is_test_set=is_test_set)
    dataset = Dataset.objects.select_for_update().filter(collection=collection).first()
    if dataset is None:
        raise BadInput(f"{name!r} is still being imported. Try again when that has finished.")
    if any(bool(one.collection and one.collection.invented) != collection.invented for one in services):
        raise BadInput("The demo's policies are invented, so they and real ones never share a dataset.")
    dataset.releases.filter(project=project).delete()
    if is_test_set and (not dataset.is_test_set or dataset.releases.exists()):
        raise BadInput(f"A test set needs a dataset of its own, and {name!r} is taken. Choose a new name.")
    if is_test_set:
        dataset.locked = sorted(service.key for service in services)
    else:
        check_room(dataset, {service.key: service for service in services})
        _check_scheme(dataset, releases[0])
    for release in releases:
        release.dataset = dataset
    ReleasedLabels.objects.bulk_create(releases)
    dataset.credit = dataset.credit if credit in dataset.credit else f"{dataset.credit} {credit}".strip()
    dataset.save(update_fields=["credit", "locked"])
    note_change(dataset)
    return dataset


def check_room(dataset: Dataset, incoming: Mapping[str, Service | None]) -> None:
    """A key names one service in a dataset. An incoming service that is None has yet to be stored."""
    if dataset.is_test_set:
        raise BadInput(f"{dataset} is a project's test set, and takes nothing else. Choose another name.")
    lent = dataset.releases.values("segmentation__version__policy__service")
    for present in (dataset.collection.services.published() | Service.objects.filter(pk__in=lent)).iterator():
        if incoming.get(present.key, present) != present:
            raise BadInput(f"{dataset} has another service called {present.name!r} already. Choose another dataset.")


def _check_scheme(dataset: Dataset, release: ReleasedLabels) -> None:
    imported = [source.scheme_json["key"] for source in dataset.imported_from.all() if source.scheme_json][:1]
    others = dataset.releases.filter(scheme_json__isnull=False).values_list("scheme_json", flat=True)[:1]
    if release.scheme_json and {*imported, *(scheme["key"] for scheme in others if scheme)} - {
        release.scheme_json["key"]
    }:
        raise BadInput(f"{dataset} has categories of another scheme, and a dataset holds one. Choose another name.")
