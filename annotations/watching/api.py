import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from annotations.corpus.models import Policy
from annotations.jobs.models import Job
from annotations.rest.bodies import Body, ById, Data, flag, text, whole
from annotations.rest.jobs import starts
from annotations.rest.listing import FlagFilter, IdFilter
from annotations.rest.resources import Listed, Shown
from annotations.rest.routes import ONE, delete, patch, post
from annotations.watching import actions
from annotations.watching.models import USUAL_HOURS, Check, Outcome, Watch
from annotations.watching.queries import listed_watches


class NewWatch(Body):
    address = serializers.CharField(help_text="The web address of a policy, a git repository, a bundle or a zip.")
    dataset = text("For an archive, the name of the dataset to make or add to.")
    policy = ById(
        lambda: Policy.objects.exclude(current=None),
        required=False,
        help_text="The policy that gets the versions. By default, the one that came from this address, or a new one.",
    )
    hours = whole("Between checks.", default=USUAL_HOURS)


class Schedule(Body):
    hours = whole("Between checks.")
    paused = flag()


class CheckRow(Shown):
    class Meta:
        model = Check
        fields = ["id", "watch", "started", "outcome", "detail", "excerpt", "version", "import_job"]


class WatchRow(Shown):
    next_check = serializers.DateTimeField(help_text="Unless it is paused.")
    last_check = CheckRow(allow_null=True, help_text="The latest that has ended.")

    class Meta:
        model = Watch
        fields = [
            *("id", "kind", "address", "policy", "dataset", "hours", "paused"),
            *("failures", "next_check", "last_check", "created"),
        ]


class WatchFilters(django_filters.FilterSet):
    policy = IdFilter()
    dataset = django_filters.CharFilter()
    paused = FlagFilter()


class CheckFilters(django_filters.FilterSet):
    watch = IdFilter()
    outcome = django_filters.ChoiceFilter(choices=Outcome.choices)


class Watches(Listed):
    """Policies and archives that are fetched on a schedule."""

    prefix, noun, pages = "watches/", "watch", ["watching:watch"]
    queryset = Watch.objects.all()
    serializer_class, filterset_class = WatchRow, WatchFilters

    def rows(self) -> QuerySet[Watch]:
        return listed_watches()

    @post("", NewWatch, WatchRow, 201)
    def add(self, data: Data) -> Watch:
        """Watch an address. Its first check is due at once."""
        return self.rows().get(pk=actions.watch_address(**data).pk)

    @patch(ONE, Schedule, WatchRow)
    def change(self, data: Data) -> Watch:
        """Pause or resume a watch, or change how often it is checked."""
        return self.rows().get(pk=actions.change(self.found, **data).pk)

    @starts(f"{ONE}check/", None)
    def check(self) -> Job:
        """Check a watched address now. The job succeeds whatever it finds, and its problems name a failed fetch."""
        return actions.start_check(self.found, self.user)

    @delete(ONE)
    def stop(self) -> None:
        """Stop watching an address. Its log goes, and its versions stay."""
        actions.stop(self.found)


class Checks(Listed):
    """The log of every watch."""

    prefix, noun = "checks/", "check"
    queryset = Check.objects.all()
    serializer_class, filterset_class = CheckRow, CheckFilters
