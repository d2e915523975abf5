from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import django_filters
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.datasets.api import dataset_field
from annotations.experiments import actions, judging, queries
from annotations.experiments.downloads import download
from annotations.experiments.judging_views import PoolForm
from annotations.experiments.models import Experiment, Outcome
from annotations.inference.queries import stored_systems
from annotations.jobs import uploads
from annotations.jobs.models import Job
from annotations.rest.bodies import Body, Budgeted, Data, Upload, check_upload, choice, filled, strings, text, whole
from annotations.rest.jobs import starts
from annotations.rest.listing import IdFilter, one_page, one_page_of
from annotations.rest.resources import Listed, Resource, Shown
from annotations.rest.routes import FILE, ONE, get
from annotations.workbench.models import Task
from summarizers.corpora.hints import pairs_in
from summarizers.errors import BadInput
from summarizers.evaluation.plan import AGAINST, CORRECTIONS, SPLITS, UNITS
from summarizers.evaluation.presentation import Presentation
from summarizers.evaluation.presets import DEFAULT_PRESET, PRESETS
from summarizers.evaluation.published import read_published
from summarizers.evaluation.results import REFERENCES
from summarizers.upload_validation import try_scores

JUDGED = {"sentences": Task.RISKS, "lines": Task.OUTPUTS}
DISPLAY_NAMES = "What the report calls systems, as in tfidf-rf=Ours."


class NewExperiment(Budgeted):
    dataset = dataset_field()
    preset = choice(PRESETS, "The other fields override it.", default=DEFAULT_PRESET)
    systems = strings("Such as lead and tfidf-rf:c=4.")
    folds = whole()
    seeds = whole("Runs of each system that draws random numbers.")
    correction = choice(CORRECTIONS)
    train_on = text("Train on this other dataset, in place of cross-validation.")
    split = choice(SPLITS, "Folds, the locked test split, or a published one.")
    sample = whole("Test on this many services, in place of folds.")
    against = choice(AGAINST, "What summaries are scored against.")
    categories = text("The classifier for systems that work by category, or labels.")
    encoder = text("In PrivBERT's place.")
    matcher = text("A trained matcher for privbert-summ.")
    metrics = strings("Further metrics, which other packages register.")
    unit = choice(UNITS, "What intervals and tests count.")
    main_metric = text("The metric of the headline.")
    main_reference = choice(REFERENCES, "The reference of the headline.")
    main_system = text("Only its comparisons with the others are tested, and corrected for.")
    display_names = strings(DISPLAY_NAMES)
    name = text(max_length=200)

    def validate(self, data: Data) -> Data:
        given = super().validate(data)
        dataset, name, plan = given.pop("dataset"), given.pop("name", ""), PRESETS[given.pop("preset")].plan
        given |= {one: ",".join(given[one]) for one in ("systems", "metrics") if one in given}
        names = pairs_in(given.pop("display_names", ()), "tfidf-rf=Ours")
        plan = plan.with_options(stored_systems(), **given)
        presentation = Presentation().naming(names, plan.row_names)
        return {"dataset": dataset, "plan": plan, "name": name, "presentation": presentation}


class NewTables(Body):
    display_names = strings(DISPLAY_NAMES)
    systems = strings("The rows, in order.")
    metrics = strings("The columns, in order.")
    references = strings("The references whose tables to show.")
    budgets = strings("The budgets whose tables to show, such as 164 words.")
    published = text("A paper's figures, as CSV with a system column and a column for each metric.")

    def validate(self, data: Data) -> Data:
        if (results := self.context["view"].found.results) is None:
            raise BadInput("The experiment has not finished, so it has no tables yet.")
        names, published = pairs_in(data.pop("display_names", ()), "tfidf-rf=Ours"), data.pop("published", "")
        chosen = Presentation().naming(names, results.choices["systems"]).choosing(results.choices, **data)
        figures = read_published(published.encode(), "published", results.choices, chosen) if published else []
        return {"presentation": replace(chosen, published=figures)}


class NewScores(Body):
    file = Upload(help_text="JSON Lines or a table of service, system, metric and score.")

    def validate(self, data: Data) -> Data:
        experiment = self.context["view"].found
        if experiment.results and experiment.results.budgets:
            places = {
                (one.service, one.system, one.budget, one.seed): None for _, one in queries.scored_summaries(experiment)
            }
            services = dict(experiment.outcomes.values_list("contract__service__key", "contract__service__name"))
            check_upload("file", data["file"], try_scores, places, services, experiment.plan.metric_names)
        return data


class NewPool(Body):
    judge = choice(
        JUDGED, "The unlabelled sentences that the systems chose, or the lines that they wrote.", required=True
    )
    budget = serializers.CharField(help_text="Such as 6 sentences.")
    systems = strings("All that have something of that kind, if left out.")
    annotators = whole("For each item.")


class Preset(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()
    plan = serializers.JSONField(source="plan.to_json")


class ExperimentRow(Shown):
    dataset = serializers.CharField()
    plan = serializers.JSONField(source="plan_json")

    class Meta:
        model = Experiment
        fields = ["id", "name", "dataset", "job", "snapshot", "training_snapshot", "plan"]


class ExperimentInFull(ExperimentRow):
    finding = serializers.CharField(help_text="The result in a sentence.")
    results = serializers.JSONField(
        source="results_json", allow_null=True, help_text="As in results.json. Null until its job has succeeded."
    )
    rounds = serializers.JSONField(help_text="The keys of the training and test services of each.")
    files = serializers.SerializerMethodField()

    class Meta(ExperimentRow.Meta):
        fields = [*ExperimentRow.Meta.fields, "finding", "results", "rounds", "left_out", "files"]

    def get_files(self, experiment: Experiment) -> list[str]:
        return sorted(experiment.files.values_list("name", flat=True))


class OutcomeRow(Shown):
    service = serializers.IntegerField(source="contract.service_id")
    key = serializers.CharField(source="contract.service.key")
    system = serializers.CharField(source="summary.system")
    budget = serializers.CharField(source="summary.budget")
    seed = serializers.IntegerField(source="summary.seed")
    scores = serializers.DictField(child=serializers.FloatField(), help_text="Named like the columns of scores.csv.")

    class Meta:
        model = Outcome
        fields = ["id", "experiment", "service", "key", "system", "budget", "seed", "summary", "scores"]


class ExperimentFilters(django_filters.FilterSet):
    dataset = django_filters.CharFilter("dataset__collection__name")
    job = IdFilter()
    snapshot = IdFilter()


class OutcomeFilters(django_filters.FilterSet):
    experiment = IdFilter()
    service = IdFilter("contract__service")
    system = django_filters.CharFilter("summary__system")
    budget = django_filters.CharFilter("summary__budget")


class Presets(Resource):
    """Experiments by name."""

    prefix, noun = "presets/", "preset"

    @get("", one_page_of(Preset))
    def catalog(self) -> Data:
        """Each preset and its plan."""
        return one_page(PRESETS.values())


class Experiments(Listed):
    """Systems compared on the same services, with intervals and significance tests."""

    prefix, noun, pages = "experiments/", "experiment", ["experiments:experiment"]
    queryset = Experiment.objects.select_related("dataset__collection").defer(
        "results_json", "uploaded", "judged", "rounds"
    )
    serializer_class, detailed, filterset_class = ExperimentRow, ExperimentInFull, ExperimentFilters

    @starts("", NewExperiment)
    def launch(self, data: Data) -> Job:
        """Run an experiment, as `privsum evaluate` does."""
        return actions.launch(**data, user=self.user).job

    @get(f"{ONE}files/<str:name>", FILE)
    def file(self) -> HttpResponseBase:
        """One of its files, such as report.html, scores.csv or tables.tex."""
        stored = get_object_or_404(self.found.files, name=self.kwargs["name"].replace("\0", ""))
        return download(stored)

    @starts(f"{ONE}scores/", NewScores)
    def add_scores(self, data: Data) -> Job:
        """Add a metric that was computed elsewhere, and write the report again."""
        with uploads.kept(data["file"]) as source:
            return actions.submit_scores(self.found, source, user=self.user)

    @starts(f"{ONE}tables/", NewTables)
    def draw_tables(self, data: Data) -> Job:
        """Write the report again, with these names, rows and columns in place of any earlier choice."""
        return actions.submit_tables(self.found, data["presentation"], user=self.user)

    @starts(f"{ONE}pools/", NewPool)
    def pool(self, data: Data) -> Job | None:
        """Hand its summaries to annotators, as a project."""
        task = JUDGED[data.pop("judge")]
        asked = filled(partial(PoolForm, experiment=self.found, task=task), data).cleaned_data
        return judging.start_judging(self.found, task, **asked, user=self.user).job

    @starts(f"{ONE}verdicts/", None)
    def take_verdicts(self) -> Job:
        """Write the report again, with the annotators' verdicts as they stand."""
        return judging.submit_update(self.found, user=self.user)


class Outcomes(Listed):
    """The scores of each summary in an experiment."""

    prefix, noun = "outcomes/", "outcome"
    queryset = Outcome.objects.select_related("contract__service", "summary").only(
        "experiment",
        "confusion",
        "values",
        "contract__service__key",
        "summary__system",
        "summary__budget",
        "summary__seed",
    )
    serializer_class, filterset_class = OutcomeRow, OutcomeFilters

    def completed(self, page: Sequence[Any]) -> Sequence[Any]:
        experiments = Experiment.objects.only("uploaded", "judged").in_bulk({one.experiment_id for one in page})
        for one in page:
            added = queries.added_scores(experiments[one.experiment_id], one.pk)
            one.scores = queries.service_values(one.confusion, one.values | added)
        return page
