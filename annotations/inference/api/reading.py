from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotations.corpus.models import PolicyVersion, Service
from annotations.corpus.queries import contract_of, current_segmentations, segmentations_by_id, unread_in
from annotations.inference import actions, queries
from annotations.inference.models import CategorySet, RiskModel, ScoreSet, Summary
from annotations.inference.summarising import submit_summary
from annotations.inference.withholding import WITHHELD, is_withheld, not_withheld
from annotations.jobs.actions import retry
from annotations.jobs.models import Job
from annotations.rest.access import Who
from annotations.rest.bodies import Body, Budgeted, ById, ByName, Data
from annotations.rest.errors import Refusal
from annotations.rest.jobs import starts
from annotations.rest.listing import IdFilter
from annotations.rest.resources import Listed, Shown
from summarizers.errors import BadInput, unknown
from summarizers.systems import reading
from summarizers.systems.output import REWRITES
from summarizers.systems.registry import CLASSIFIER, DEFAULT, MATCHER, SHIPPED
from summarizers.systems.risk.readability import check_readable


def _risk_model(name: str) -> RiskModel:
    if name not in (names := [*SHIPPED, *queries.trained_names()]):
        raise unknown("model", name, names)
    return actions.model_named(name)


def model_field(help_text: str, *, required: bool = False) -> ByName:
    return ByName(_risk_model, required=required, help_text=help_text)


class Text(Body):
    version = ById(PolicyVersion.objects.published().defer("text").all, required=False, help_text="One policy version.")
    service = ById(Service.objects.published, required=False, help_text="Or a service's whole contract.")

    def validate(self, data: Data) -> Data:
        """Validation adds `contract` to the data."""
        if ("version" in data) == ("service" in data):
            raise BadInput("Give either a version or a service.")
        service = data.get("service") or data["version"].policy.service
        if is_withheld(service, self.context["request"].user):
            raise Refusal(403, WITHHELD.format(service))
        if "version" in data:
            contract = [data["version"].segmentation()]
        elif not (contract := current_segmentations([data["service"]])[data["service"].pk]):
            raise BadInput(f"{data['service']} has no policies.")
        return super().validate(data) | {"contract": contract}


class Scoring(Text):
    model = model_field("A risk model's name. The reader's, if left out.")


class Summarising(Text, Budgeted):
    system = serializers.CharField(default=DEFAULT, help_text="Such as default-cf, textrank or a trained model.")


class Verdict(serializers.Serializer):
    version = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    lead_in = serializers.CharField(allow_null=True)
    quote = serializers.CharField(required=False, help_text="The whole clause, which can be read alone.")
    share = serializers.FloatField(required=False, allow_null=True, help_text="Of services, with such a line.")
    risk = serializers.FloatField(allow_null=True, help_text="A probability.")
    weak = serializers.BooleanField(help_text="Under the model's threshold, or a promise. Never show it as a risk.")
    case = serializers.CharField(allow_null=True, help_text="Null, like the next three, where the model is unsure.")
    classification = serializers.CharField(allow_null=True)
    topic = serializers.CharField(allow_null=True)
    plain = serializers.CharField(allow_null=True)
    categories = serializers.ListField(child=serializers.CharField())


class UnreadPage(serializers.Serializer):
    version = serializers.IntegerField()
    page = serializers.IntegerField(help_text="From 1. It could not be read, so the result knows nothing of it.")


class ScoreSetRow(Shown):
    model = serializers.CharField()

    class Meta:
        model = ScoreSet
        fields = ["id", "model", "service"]


class ScoreSetInFull(ScoreSetRow):
    sentences = serializers.SerializerMethodField()
    unread = serializers.SerializerMethodField()

    class Meta(ScoreSetRow.Meta):
        fields = [*ScoreSetRow.Meta.fields, "sentences", "unread"]

    @extend_schema_field(UnreadPage(many=True))
    def get_unread(self, scores: ScoreSet) -> list[dict[str, int]]:
        return unread_in(segmentations_by_id(scores.segmentations))

    @extend_schema_field(Verdict(many=True))
    def get_sentences(self, scores: ScoreSet) -> list[Data]:
        parts = segmentations_by_id(scores.segmentations)
        contract = contract_of(parts)
        shown = reading.show(contract, range(len(contract.sentences)), scores.verdicts)
        return [{"version": parts[one.sentence.document].version_id} | one.to_json() for one in shown]


class CategorySetRow(Shown):
    classifier = serializers.CharField()

    class Meta:
        model = CategorySet
        fields = ["id", "classifier", "service"]


class CategorySetInFull(CategorySetRow):
    categories = serializers.SerializerMethodField(help_text="Each one's sentences, numbered through the contract.")

    class Meta(CategorySetRow.Meta):
        fields = [*CategorySetRow.Meta.fields, "categories"]

    def get_categories(self, sorted_: CategorySet) -> dict[str, list[int]]:
        return dict(sorted_.groups)


class SummaryRow(Shown):
    text = serializers.CharField(help_text="A sentence on each line.")
    spans = serializers.JSONField(
        help_text="The version, start and end of each sentence. For a system's own words, of the nearest passage, "
        "which for a rewriter is the source."
    )
    sentences = serializers.SerializerMethodField(help_text="With the model's verdicts. Null for an experiment's.")
    usual = serializers.SerializerMethodField(help_text="Clauses that most services have, outside the budget.")
    rewritten = serializers.SerializerMethodField(help_text="For a rewriter: each line's kind, clause and entailment.")
    warnings = serializers.SerializerMethodField()
    unread = serializers.SerializerMethodField(help_text="Null for an experiment's, unless it has some.")

    class Meta:
        model = Summary
        fields = [
            "id",
            "service",
            "system",
            "budget",
            "seed",
            "text",
            "spans",
            "sentences",
            "usual",
            "rewritten",
            "warnings",
            "unread",
        ]

    @extend_schema_field(UnreadPage(many=True, allow_null=True))
    def get_unread(self, summary: Summary) -> list[Data] | None:
        return summary.details.get("unread", [] if "shown" in summary.details else None)

    @extend_schema_field(Verdict(many=True, allow_null=True))
    def get_sentences(self, summary: Summary) -> list[Data] | None:
        return summary.details.get("shown")

    @extend_schema_field(Verdict(many=True))
    def get_usual(self, summary: Summary) -> list[Data]:
        return summary.details.get("usual", [])

    def get_rewritten(self, summary: Summary) -> list[Data] | None:
        return summary.details.get(REWRITES)

    def get_warnings(self, summary: Summary) -> list[str]:
        return summary.warnings


class ScoreFilters(django_filters.FilterSet):
    service = IdFilter()
    model = django_filters.CharFilter("model__name")


class CategoryFilters(django_filters.FilterSet):
    service = IdFilter()
    classifier = django_filters.CharFilter("classifier__name")


class SummaryFilters(django_filters.FilterSet):
    service = IdFilter()
    system = django_filters.CharFilter()
    budget = django_filters.CharFilter(help_text="Such as 6 sentences.")
    experiment = IdFilter("outcome__experiment")


class Scores(Listed):
    """A risk model's verdict on every sentence of a version or a contract. Only admins see those of folds' models."""

    prefix, noun, who = "scores/", "score-set", Who.USERS
    queryset = ScoreSet.objects.select_related("model").defer(
        "packed", "selections", "attributions", "model__card_json"
    )
    serializer_class, detailed, filterset_class = ScoreSetRow, ScoreSetInFull, ScoreFilters

    def rows(self) -> QuerySet[ScoreSet]:
        rows = not_withheld(super().rows(), self.user)
        return rows if self.user.is_staff else rows.exclude(model__origin=RiskModel.Origin.FOLD)

    @starts("", Scoring)
    def score(self, data: Data) -> Job:
        """Score every sentence, as `privsum classify` does."""
        model = data.get("model") or actions.reader_model()
        check_readable(model.card, contract_of(data["contract"]))
        return _under_way(actions.submit_scoring(model, data["contract"], self.user))


class Categories(Listed):
    """The sentences of a version or a contract, by privacy practice."""

    prefix, noun, who = "categories/", "category-set", Who.USERS
    queryset = CategorySet.objects.select_related("classifier").defer("groups", "typical", "classifier__card_json")
    serializer_class, detailed, filterset_class = CategorySetRow, CategorySetInFull, CategoryFilters

    def rows(self) -> QuerySet[CategorySet]:
        return not_withheld(super().rows(), self.user)

    @starts("", Text)
    def sort(self, data: Data) -> Job:
        """Sort sentences with the reader's category classifier."""
        if (classifier := queries.in_the_reader(CLASSIFIER)) is None:
            raise BadInput("The reader has no category classifier. Train one on OPP-115, or promote one.")
        return _under_way(
            actions.submit_categories(classifier, queries.in_the_reader(MATCHER), data["contract"], self.user)
        )


class Summaries(Listed):
    """An admin sees them all, with experiments'. Anyone else sees those that they asked for."""

    prefix, noun, who = "summaries/", "summary", Who.USERS
    queryset = Summary.objects.all()
    serializer_class, filterset_class = SummaryRow, SummaryFilters

    def rows(self) -> QuerySet[Any]:
        rows = not_withheld(super().rows(), self.user)
        return rows if self.user.is_staff else rows.filter(details__asked_by=self.user.pk)

    @starts("", Summarising)
    def summarise(self, data: Data) -> Job:
        """Summarise a version or a contract, in six sentences unless another length is given."""
        return submit_summary(data["system"], data["contract"], data["budget"], self.user)


def _under_way(job: Job) -> Job:
    """The same request finds its earlier job, and one that failed or was cancelled is run again."""
    if job.can_retry:
        retry(job)
        job.refresh_from_db()
    return job
