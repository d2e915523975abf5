"""Pages of the apps below this one show its results through these tags."""

from typing import Any

from django import template
from django.db.models import Count, Q

from annotations.accounts.models import User
from annotations.corpus.models import Service
from annotations.inference.withholding import is_withheld
from annotations.trends.changes import CAUTION, material
from annotations.trends.models import Change
from annotations.trends.scans import is_scanned, policies_in, reader_scans
from annotations.trends.verdicts import samples_for
from summarizers.documents.changes import Piece, pieces

LATEST = 5

register = template.Library()


@register.filter
def sides(change: Change) -> tuple[list[Piece], list[Piece]]:
    if change.before and change.after:
        return pieces(change.before, change.after)
    return [Piece(change.before, False)], [Piece(change.after, False)]


@register.inclusion_tag("trends/_latest.html")
def latest_changes(service: Service, user: User) -> dict[str, Any]:
    if not policies_in().filter(service=service).exists() or is_withheld(service, user):
        return {}
    scans = reader_scans()
    changes = material(scans, user, service=service.pk)
    is_whole = is_scanned(scans, policies_in(services=[service.pk]))
    return {"service": service, "changes": changes[:LATEST], "is_whole": is_whole, "caution": CAUTION}


@register.inclusion_tag("trends/_samples.html")
def samples_to_check(user: User) -> dict[str, Any]:
    waiting = Count("questions", filter=Q(questions__verdict=None))
    return {"samples": samples_for(user).annotate(waiting=waiting).order_by("-waiting", "-pk")}
