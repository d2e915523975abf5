from typing import Any

from django import template

from annotations.jobs import queries
from annotations.jobs.models import Job

register = template.Library()


@register.inclusion_tag("jobs/_worker_notice.html")
def worker_notice(job: Job | None = None) -> dict[str, Any]:
    return {"queues": queries.unserved_queues(job)}


@register.simple_tag
def standing(job: Job) -> queries.Standing:
    return queries.standing(job)


@register.simple_tag
def unserved() -> list[str]:
    return queries.unserved_queues()


@register.inclusion_tag("jobs/_loss_chart.html")
def loss_chart(losses: list[float]) -> dict[str, Any]:
    if len(losses) < 2:
        return {}
    top, span = max(losses), (max(losses) - min(losses)) or 1
    points = " ".join(
        f"{400 * at / (len(losses) - 1):.1f},{80 * (top - loss) / span:.1f}" for at, loss in enumerate(losses)
    )
    return {"points": points, "first": losses[0], "last": losses[-1]}
