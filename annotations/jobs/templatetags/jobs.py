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
