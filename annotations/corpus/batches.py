"""A long import is written in short, hidden transactions, and then shown or removed whole."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import CASCADE, F, ManyToOneRel, OuterRef, QuerySet, Subquery

from annotations.corpus.models import Batch, Collection, Policy, PolicyVersion, Service
from annotations.jobs.leases import Lease
from annotations.jobs.models import Job
from annotations.jobs.shares import Share, withdraw
from annotations.jobs.sweeping import fail_dead_commands
from summarizers.errors import BadInput

AT_ONCE = 20


def begin(name: str, lease: Lease, *, invented: bool) -> Batch:
    discard_abandoned()
    try:
        with lease.hold():
            collection, _ = Collection.objects.get_or_create(name=name, defaults={"invented": invented})
            if collection.invented != invented:
                raise BadInput(f"The name {name!r} belongs to the demo. Choose another, or remove the demo first.")
            return Batch.objects.create(collection=collection, job=lease.job, lease=lease.token)
    except IntegrityError:
        raise BadInput(f"Another import into {name!r} is running. Try again when it has finished.") from None


def publish(batch: Batch) -> None:
    newest = PolicyVersion.objects.filter(batch=batch, policy=OuterRef("pk")).values("pk")[:1]
    Policy.objects.filter(versions__batch=batch).update(current=Subquery(newest))
    Batch.objects.filter(pk=batch.pk).update(published=True, lease=None)


def delete_gradually(rows: QuerySet[Any]) -> None:
    """Django loads all that it deletes at once. Outside a transaction, others can also write in between."""
    last = 0
    while some := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:AT_ONCE]):
        QuerySet(rows.model).filter(pk__in=some).delete()
        last = some[-1]


def discard(batch: Batch) -> None:
    """Remove a batch unless it was published. No share of its import can write after this."""
    withdraw(Job.objects.filter(parent=batch.job_id).of(Share, lease=str(batch.lease)))
    hidden = Batch.objects.filter(pk=batch.pk, published=False)
    relations = (one for one in Batch._meta.get_fields(include_hidden=True) if isinstance(one, ManyToOneRel))
    owned: list[Any] = [Service, *(one.related_model for one in relations if one.on_delete is CASCADE)]
    for model in dict.fromkeys(owned):
        delete_gradually(QuerySet(model).filter(batch__in=hidden))
    with transaction.atomic():
        hidden.delete()
        Collection.objects.filter(pk=batch.collection_id, batches=None).delete()


def discard_abandoned() -> None:
    """Remove what an import left behind when its process was killed."""
    fail_dead_commands()
    for batch in Batch.objects.filter(published=False).exclude(job__lease__isnull=False, job__lease=F("lease")):
        discard(batch)
