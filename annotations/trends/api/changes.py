import django_filters
from django.db.models import QuerySet
from django.http import HttpResponseBase
from rest_framework import serializers

from annotations.corpus.models import Service
from annotations.datasets.queries import dataset_named
from annotations.inference.withholding import WITHHELD, is_withheld
from annotations.jobs.models import Job
from annotations.rest.access import Who
from annotations.rest.bodies import Body, ById, ByName, Data, choice
from annotations.rest.errors import Refusal
from annotations.rest.jobs import starts
from annotations.rest.listing import IdFilter, one_page, one_page_of
from annotations.rest.resources import Listed, Resource, Shown
from annotations.rest.routes import FILE, get
from annotations.trends import actions, comparing
from annotations.trends.changes import material, timelines_of
from annotations.trends.models import Change
from annotations.trends.scans import is_scanned, policies_in, reader_scans
from summarizers.errors import BadInput

MOST_SERVICES = 100
UNSCANNED = "Some of these policies have not been scored yet. POST them to scans/, and wait for the job."


class Scope(Body):
    dataset = ByName(dataset_named, required=False, help_text="For admins only.")
    services = serializers.ListField(
        child=ById(Service.objects.published().all), required=False, max_length=MOST_SERVICES
    )

    def validate(self, data: Data) -> Data:
        user, services = self.context["request"].user, data.get("services", [])
        if "dataset" in data and not user.is_staff:
            raise Refusal(403, "A whole dataset is for admins only. Name some services.")
        if ("dataset" in data) == bool(services):
            raise BadInput("Give either a dataset or some services.")
        shown = comparing.comparable(user).filter(pk__in=[one.pk for one in services])
        if missing := {one.pk for one in services} - {one.pk for one in shown}:
            raise Refusal(409, f"The service {min(missing)} has no policy, or you are labelling it blind.")
        return data | {"dataset": data.get("dataset"), "services": shown}


class TableQuery(Scope):
    on = serializers.DateField(required=False, help_text="The end of this day. Now, if left out.")
    format = choice(comparing.FORMATS, "csv, if left out.")


class OfService(Body):
    service = ById(Service.objects.published().all)


class SpanRow(serializers.Serializer):
    since = serializers.DateTimeField(source="first.since")
    until = serializers.DateTimeField(allow_null=True)
    version = serializers.IntegerField(source="first.version_id")
    start = serializers.IntegerField(source="first.start")


class TimelineRow(serializers.Serializer):
    case = serializers.CharField(source="case.key")
    line = serializers.CharField(source="case.line")
    classification = serializers.CharField(source="case.classification")
    spans = SpanRow(many=True)


class MaterialChangeRow(Shown):
    key = serializers.CharField(help_text="Unlike the id, it stays the same when the policy is scored again.")
    policy = serializers.IntegerField(source="course.policy_id")
    case = serializers.CharField(source="subject", help_text="Empty for a sentence that has none.")

    class Meta:
        model = Change
        fields = [
            *("id", "key", "service", "policy", "date", "kind", "is_reversal", "case", "line", "classification"),
            *("old", "before_start", "before", "new", "after_start", "after"),
        ]


class MaterialChangeFilters(django_filters.FilterSet):
    dataset = django_filters.CharFilter("service__collection__name")
    service = IdFilter()
    case = django_filters.CharFilter("subject")
    since = django_filters.DateFilter("date", lookup_expr="date__gte", input_formats=["%Y-%m-%d"])


class MaterialChanges(Listed):
    """Changes that are more than rewording, in the policies that have been scored."""

    prefix, noun, who = "material-changes/", "material-change", Who.USERS
    queryset = Change.objects.all()
    serializer_class, filterset_class = MaterialChangeRow, MaterialChangeFilters

    def rows(self) -> QuerySet[Change]:
        return material(reader_scans(), self.user)


class Comparisons(Resource):
    """Which cases services have, by the reader's model and the own cases that are switched on."""

    prefix, noun, who = "", "comparison", Who.USERS

    @starts("scans/", Scope)
    def scan(self, data: Data) -> Job:
        """Score every version of some services' policies, or of a dataset's. What is scored already is skipped."""
        return actions.queue_scoring(data["dataset"], list(data["services"]), user=self.user)

    @get("comparison/", FILE, query=TableQuery)
    def table(self, query: Data) -> HttpResponseBase:
        """The table of services by cases."""
        dataset, services = query["dataset"], query["services"]
        if not is_scanned(reader_scans(), policies_in(dataset, [one.pk for one in services])):
            raise Refusal(409, UNSCANNED)
        services = comparing.services_of(dataset) if dataset else services
        return comparing.download(services, query.get("on"), query.get("format", "csv"))

    @get("timelines/", one_page_of(TimelineRow), query=OfService)
    def timelines(self, query: Data) -> Data:
        """When a service had each risk and promise."""
        service, scans = query["service"], reader_scans()
        if is_withheld(service, self.user):
            raise Refusal(403, WITHHELD.format(service))
        if not is_scanned(scans, policies_in(services=[service.pk])):
            raise Refusal(409, UNSCANNED)
        return one_page(timelines_of(service, scans))
