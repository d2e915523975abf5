import logging

from django.utils import timezone

from annotations.articles.models import ArticleSet
from annotations.jobs import uploads
from annotations.jobs.models import Job
from annotations.watching.hosts import ROBOTS_KEPT_FOR
from annotations.watching.models import RobotsFile, Watch
from annotations.watching.tasks import RunCheck

DELETED_AT_ONCE = 200

logger = logging.getLogger(__name__)


def discard_old_uploads() -> None:
    """A set of articles keeps its file, to be filtered again, unless nothing could be read from it."""
    articles = ArticleSet.objects.exclude(read=0, filtered=False).values_list("source", flat=True)
    mirrors = Watch.objects.filter(mirror__isnull=False).values_list("mirror", flat=True)
    try:
        uploads.discard_unused([*articles, *(one for one in mirrors if one)])
    except Exception as error:  # Each storage has its own errors, and none is a reason for the worker to stop.
        logger.warning("Old uploads could not be removed: %s", error)


def discard_old_visits() -> None:
    """The checks' jobs go too, since a watch's own log says how each ended."""
    RobotsFile.objects.filter(fetched__lt=timezone.now() - ROBOTS_KEPT_FOR).delete()
    old = Job.objects.of(RunCheck).filter(finished__lt=timezone.now() - uploads.KEPT_FOR).values_list("pk", flat=True)
    while some := list(old[:DELETED_AT_ONCE]):
        Job.objects.filter(pk__in=some).delete()
