from django.db.models import DateTimeField, Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest

from annotations.watching.models import Check, Host, Outcome, Watch
from summarizers.errors import BadInput


def listed_watches() -> QuerySet[Watch]:
    """Each has `is_checking`, and `next_check`, which is later than it is due if its host has asked for that."""
    free_at = Subquery(Host.objects.filter(name=OuterRef("host")).values("free_at"))
    return Watch.objects.select_related("policy__service", "last_check", "last_import").annotate(
        next_check=Greatest(F("due"), Coalesce(free_at, F("due")), output_field=DateTimeField()),
        is_checking=Exists(Check.objects.filter(watch=OuterRef("pk"), outcome=Outcome.UNDER_WAY)),
    )


def watch_numbered(pk: int) -> Watch:
    if watch := listed_watches().filter(pk=pk).first():
        return watch
    raise BadInput(f"There is no watch {pk}. privsum watch list gives their ids.")
