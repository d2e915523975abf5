"""Every worker looks for due watches. The schedule is a column, so it outlives them all."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotations.watching import actions
from annotations.watching.models import Check, Host, Outcome, Watch

# Half of a worker's threads for fetching stay free for people's own addresses.
CHECKS_AT_ONCE = 4


def due_watches() -> QuerySet[Watch]:
    return Watch.objects.filter(paused=False, due__lte=timezone.now()).order_by("due", "pk")


def start_due_checks() -> None:
    """However many checks a watch has missed it gets one, and only a few run at once, each on a host of its own."""
    actions.end_abandoned_checks()
    under_way = Check.objects.filter(outcome=Outcome.UNDER_WAY)
    resting = Host.objects.filter(free_at__gt=timezone.now()).values("name")
    while under_way.count() < CHECKS_AT_ONCE:
        ready = due_watches().exclude(host__in=resting).exclude(host__in=under_way.values("watch__host"))
        if not (watch := ready.first()):
            return
        with transaction.atomic():
            # Of the workers that saw it, only one finds it still due.
            if due_watches().filter(pk=watch.pk).update(due=timezone.now() + watch.interval):
                actions.start_check(watch)
