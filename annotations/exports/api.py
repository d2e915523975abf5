"""Exports of snapshots, experiments and studies."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404

from annotations.datasets.models import Snapshot
from annotations.experiments.models import Experiment
from annotations.exports.actions import submit_predictions
from annotations.exports.responses import PARTS, download
from annotations.exports.results import experiment_export, study_export
from annotations.exports.snapshots import TABLES, NotScored, snapshot_export
from annotations.inference.api.reading import model_field
from annotations.jobs.models import Job
from annotations.rest.bodies import Body, Data, choice
from annotations.rest.errors import Refusal
from annotations.rest.jobs import starts
from annotations.rest.resources import Resource
from annotations.rest.routes import FILE, ONE, get
from annotations.studies.models import Study
from summarizers.exports.export import FORMATS, TABLE_FORMATS


class TableExport(Body):
    format = choice(TABLE_FORMATS, "A Hugging Face folder comes as a zip.", default="jsonl")
    part = choice(PARTS, "The data, its manifest, or Label Studio's labelling config.", default=PARTS[0])


class SnapshotExport(TableExport):
    format = choice(FORMATS, "A Hugging Face folder comes as a zip.", default="jsonl")
    table = choice(TABLES, " ".join(f"{name}: {about}" for name, about in TABLES.items()), default="labels")
    model = model_field("For the table of predictions, or to add predictions to Label Studio's tasks.")


class Predicting(Body):
    model = model_field("A risk model's name.", required=True)


class Exports(Resource):
    """Each streams, and has an ETag: send it back as If-None-Match, and what is unchanged answers 304."""

    prefix, noun = "", "export"

    @get(f"snapshots/{ONE}export/", FILE, query=SnapshotExport)
    def snapshot(self, query: Data) -> HttpResponseBase:
        """A snapshot's sentences and labels. The same snapshot gives the same bytes."""
        snapshot, part = self._one(Snapshot), query.pop("part")
        try:
            return download(self.request, snapshot_export(snapshot, **query), part)
        except NotScored as problem:
            raise Refusal(409, f"{problem} POST its name to snapshots/{snapshot.pk}/predictions/.") from None

    @starts(f"snapshots/{ONE}predictions/", Predicting)
    def predict(self, data: Data) -> Job:
        """Have a model score every sentence of a snapshot, so that its predictions can be exported."""
        return submit_predictions(self._one(Snapshot), data["model"], user=self.user)

    @get(f"experiments/{ONE}export/", FILE, query=TableExport)
    def experiment(self, query: Data) -> HttpResponseBase:
        """Every output of every system in an experiment."""
        return download(self.request, experiment_export(self._one(Experiment), query["format"]), query["part"])

    @get(f"studies/{ONE}export/", FILE, query=TableExport)
    def study(self, query: Data) -> HttpResponseBase:
        """A study's ratings, as `privsum ratings` reads them."""
        return download(self.request, study_export(self._one(Study), query["format"]), query["part"])

    def locate(self) -> None:
        """Each route has a kind of row of its own."""

    def _one(self, kind: Any) -> Any:
        return get_object_or_404(kind, pk=self.kwargs["pk"])
