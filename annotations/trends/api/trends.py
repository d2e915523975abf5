import django_filters
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.accounts.models import User
from annotations.datasets.queries import dataset_named
from annotations.jobs.models import Job
from annotations.rest.access import Who
from annotations.rest.bodies import Body, ById, ByName, Data, Id, Upload, choice, flag, strings, text, whole
from annotations.rest.errors import Refusal
from annotations.rest.jobs import starts
from annotations.rest.listing import FlagFilter, IdFilter, one_page, one_page_of
from annotations.rest.resources import Listed, Shown, attachment
from annotations.rest.routes import FILE, ONE, delete, get, patch, post
from annotations.trends import actions, verdicts
from annotations.trends.forms import asked_with_groups
from annotations.trends.models import Question, Sample, Trend
from annotations.trends.points import Point
from annotations.trends.population import is_stale, sample_of
from summarizers.stats.ppi import FEWEST
from summarizers.trends.periods import MONTHS


class NewTrend(Body):
    dataset = ByName(dataset_named)
    case = text("A case's key, an own case's name, class:NAME or practice:NAME. Every case, if left out.")
    model = text("A trained risk model's name. The reader's, if left out.")
    by = choice(MONTHS, "year, if left out.")
    since = serializers.DateField(required=False)
    panel = flag("Count only the services that are in every period.")
    documents = strings("Count only the policies with these titles.")
    groups = Upload(required=False, help_text="A table with the columns service and group.")


class Drawing(Body):
    size = whole("Services for each period and group.", min_value=FEWEST, max_value=verdicts.LARGEST_SIZE)


class PointQuery(Body):
    period = serializers.CharField()
    case = text("Needed only if it covers every case.")
    group = text()


class Checkers(Body):
    checkers = serializers.ListField(child=ById(User.objects.filter(is_active=True).all), help_text="Besides admins.")


class Searching(Body):
    q = text("Only the clauses whose sentence has these words.")


class SampleVerdict(Body):
    verdict = serializers.BooleanField(allow_null=True, help_text="Null takes a verdict back.")
    version = Id(required=False, help_text="A yes needs the version and the start of its clause.")
    start = whole()
    revision = whole("The question's, as you last saw it.", default=0)

    def validate(self, data: Data) -> Data:
        """A form that leaves the field out must not take a verdict back."""
        if "verdict" not in self.initial_data:
            raise serializers.ValidationError({"verdict": ["This field is required."]})
        return data


class TrendBrief(Shown):
    case = serializers.CharField(source="subject", help_text="Empty if it covers every case.")

    class Meta:
        model = Trend
        fields = ["id", "dataset", "case", "title", "by", "since", "panel", "documents", "job", "updated"]


class TrendInFull(TrendBrief):
    results = serializers.JSONField(source="results_json", allow_null=True, help_text="As in results.json.")
    is_stale = serializers.SerializerMethodField(help_text="Whether data or verdicts have changed since `updated`.")
    sample = serializers.SerializerMethodField()
    files = serializers.SlugRelatedField("name", many=True, read_only=True)

    class Meta(TrendBrief.Meta):
        fields = [*TrendBrief.Meta.fields, "is_stale", "sample", "files", "results"]

    def get_is_stale(self, trend: Trend) -> bool:
        return is_stale(trend)

    def get_sample(self, trend: Trend) -> int | None:
        return sample.pk if (sample := sample_of(trend)) else None


class CitedRow(serializers.Serializer):
    version = serializers.IntegerField()
    start = serializers.IntegerField()
    quote = serializers.CharField()


class FoundRow(CitedRow):
    version = serializers.IntegerField(source="version_id")


class BehindRow(serializers.Serializer):
    service = serializers.IntegerField()
    name = serializers.CharField()
    finding = FoundRow(allow_null=True, help_text="The model's clause.")
    verdict = serializers.BooleanField(source="question.verdict", allow_null=True, default=None)


class SampleRow(Shown):
    case = serializers.CharField(source="subject")
    sizes = serializers.ListField(child=serializers.IntegerField(), help_text="Those that have been drawn.")

    class Meta:
        model = Sample
        fields = ["id", "dataset", "case", "line", "sizes", "checkers"]


class SampleQuestionRow(Shown):
    versions = serializers.ListField(child=serializers.IntegerField())
    nearest = serializers.SerializerMethodField(help_text="The version, start and quote of the nearest clauses.")

    class Meta:
        model = Question
        fields = [
            *("id", "sample", "service", "date", "draw", "versions", "nearest", "verdict"),
            *("cited_version", "cited_start", "quote", "carried", "author", "decided", "revision"),
        ]

    def get_nearest(self, question: Question) -> list[Data]:
        return [verdicts.Cited(*one)._asdict() for one in question.nearest]


class QuestionFilters(django_filters.FilterSet):
    sample = IdFilter()
    waiting = FlagFilter("verdict", lookup_expr="isnull")


class Trends(Listed):
    """The share of a dataset's services that have a case, by period and group."""

    prefix, noun, pages = "prevalence/", "prevalence", ["trends:trend"]
    queryset = Trend.objects.defer("results_json", "groups")
    serializer_class, detailed = TrendBrief, TrendInFull

    @starts("", NewTrend)
    def start(self, data: Data) -> Job:
        """Measure a prevalence. The same question again updates the same one."""
        return actions.submit_measuring(asked_with_groups(data), user=self.user)

    @starts(f"{ONE}update/", None)
    def refresh(self) -> Job:
        """Work a prevalence out again, with any new versions and verdicts."""
        return actions.submit_measuring(self.found, user=self.user)

    @starts(f"{ONE}draw/", Drawing)
    def draw(self, data: Data) -> Job:
        """Draw a random sample for people to check. A larger size adds to it."""
        return actions.submit_measuring(self.found, size=data.get("size", verdicts.USUAL_SIZE), user=self.user)

    @get(f"{ONE}clauses/", one_page_of(BehindRow), query=PointQuery)
    def clauses(self, query: Data) -> Data:
        """The services behind one share, each with its clause."""
        point = Point(self.found, **query)
        return one_page(list(map(point.behind, point.members)))

    @get(f"{ONE}files/<str:name>", FILE)
    def file(self) -> HttpResponse:
        """One of its files."""
        stored = get_object_or_404(self.found.files, name=self.kwargs["name"].replace("\0", ""))
        return attachment(stored.name, bytes(stored.content))

    @delete(ONE)
    def remove(self) -> None:
        """Delete a prevalence's figures. People's verdicts stay."""
        actions.delete_trend(self.found)


class Samples(Listed):
    """What people are asked about one case in one dataset. Anyone but an admin sees those that they check."""

    prefix, noun, who = "samples/", "sample", Who.USERS
    queryset = Sample.objects.all()
    serializer_class = SampleRow

    def rows(self) -> QuerySet[Sample]:
        return verdicts.samples_for(self.user)

    @patch(ONE, Checkers, SampleRow, who=Who.ADMINS)
    def change(self, data: Data) -> Sample:
        """Say who checks a sample."""
        return verdicts.name_checkers(self.found, data["checkers"]) if data else self.found


class SampleQuestions(Listed):
    """Each asks whether a service's policies had a sample's case on a date."""

    prefix, noun, who = "sample-questions/", "sample-question", Who.USERS
    queryset = Question.objects.all()
    serializer_class, filterset_class = SampleQuestionRow, QuestionFilters

    def rows(self) -> QuerySet[Question]:
        return verdicts.questions_for(self.user)

    @get(f"{ONE}clauses/", one_page_of(CitedRow), query=Searching)
    def clauses(self, query: Data) -> Data:
        """The clauses that a yes can cite."""
        return one_page(list(verdicts.clauses_in(self.found.versions, query.get("q", ""))))

    @post(f"{ONE}verdict/", SampleVerdict, SampleQuestionRow)
    def answer(self, data: Data) -> Question:
        """Say whether a sampled service has the case."""
        place = (data["version"], data["start"]) if data.keys() >= {"version", "start"} else None
        try:
            return verdicts.answer(self.found, data["verdict"], place, revision=data["revision"], user=self.user)
        except verdicts.Stale as problem:
            raise Refusal(409, str(problem)) from None
