import json
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers

from annotations.articles.queries import articles_named
from annotations.datasets.api import dataset_field
from annotations.datasets.models import Snapshot
from annotations.inference import actions, queries
from annotations.inference.forms import NAME_HELP
from annotations.inference.model_views import file_response
from annotations.inference.models import PracticeModel, RiskModel, StoredModel
from annotations.jobs import uploads
from annotations.jobs.models import Job
from annotations.rest.bodies import Body, ById, ByName, Data, Upload, check_upload, text, whole
from annotations.rest.jobs import starts
from annotations.rest.listing import IdFilter
from annotations.rest.resources import Listed, Shown
from annotations.rest.routes import FILE, ONE, get, post
from summarizers.errors import BadInput
from summarizers.systems.registry import MATCHING
from summarizers.upload_validation import try_model


class Training(Body):
    method = serializers.CharField(help_text="A risk model, classifier, rewriter or pretrain, with options: tfidf:c=2.")
    dataset = dataset_field("The dataset to train on, as it is now.", required=False)
    snapshot = ById(Snapshot.objects.all, required=False, help_text="Or one of its snapshots.")
    name = text(NAME_HELP)
    seed = whole()

    def validate(self, data: Data) -> Data:
        if ("dataset" in data) == ("snapshot" in data):
            raise BadInput("Give either a dataset or a snapshot to train on.")
        data["data"] = data.pop("dataset", None) or data.pop("snapshot")
        return data


class MatcherTraining(Body):
    articles = ByName(articles_named, help_text="The name of a set of articles.")
    options = text("Such as encoder=FacebookAI/roberta-base:epochs=4.")
    name = text(NAME_HELP)
    seed = whole()


class ModelFile(Body):
    file = Upload(help_text="A .safetensors file that PrivSum wrote, of any kind of model.")
    name = serializers.CharField(help_text=NAME_HELP)

    def validate(self, data: Data) -> Data:
        check_upload("file", data["file"], try_model)
        return data


class Use(Body):
    used = serializers.BooleanField(default=True, help_text="False takes it out of the reader.")


class ModelRow(Shown):
    method = serializers.CharField(source="card.method")

    class Meta:
        model = RiskModel
        fields = ["id", "name", "method", "origin", "sha256", "snapshot", "created"]


class ModelInFull(ModelRow):
    in_reader = serializers.SerializerMethodField()
    card = serializers.SerializerMethodField(help_text="How it was trained, on what, and how well it did.")

    class Meta(ModelRow.Meta):
        fields = [*ModelRow.Meta.fields, "in_reader", "card"]

    def get_in_reader(self, model: Any) -> bool:
        return model == (actions.reader_model() if isinstance(model, RiskModel) else queries.in_the_reader(model.kind))

    def get_card(self, model: RiskModel | PracticeModel) -> dict[str, Any]:
        return json.loads(model.card.to_json())


class PracticeModelRow(ModelRow):
    class Meta:
        model = PracticeModel
        fields = [*ModelRow.Meta.fields, "kind"]


class PracticeModelInFull(ModelInFull):
    class Meta:
        model = PracticeModel
        fields = [*ModelInFull.Meta.fields, "kind"]


class ModelFilters(django_filters.FilterSet):
    name = django_filters.CharFilter()
    origin = django_filters.ChoiceFilter(choices=StoredModel.Origin.choices)
    snapshot = IdFilter()


class PracticeModelFilters(ModelFilters):
    kind = django_filters.ChoiceFilter(choices=PracticeModel.Kind.choices)


class Stored(Listed):
    @get(f"{ONE}file/", FILE)
    def download(self) -> FileResponse:
        """The model as one safetensors file, which another site can import."""
        return file_response(self.found)


class Models(Stored):
    """Risk models: the shipped one, those that were trained by name, and those of experiments' folds."""

    prefix, noun, pages = "models/", "model", ["inference:model"]
    queryset = RiskModel.objects.all()
    serializer_class, detailed, filterset_class = ModelRow, ModelInFull, ModelFilters

    def rows(self) -> QuerySet[RiskModel]:
        actions.shipped_model()  # It is stored when it is first wanted.
        return super().rows()

    @starts("", Training)
    def train(self, data: Data) -> Job:
        """Train a model. A category classifier, a rewriter or an encoder is then among the practice models."""
        return actions.submit_training(**data, user=self.user)

    @starts("import/", ModelFile)
    def upload(self, data: Data) -> Job:
        """Import a model file."""
        with uploads.kept(data["file"]) as source:
            return actions.submit_model_import(source, data["name"], user=self.user)

    @post(f"{ONE}promote/", None, ModelInFull)
    def promote(self) -> RiskModel:
        """Let the reader use this model."""
        actions.promote(self.found)
        return self.found


class PracticeModels(Stored):
    """Category classifiers, matchers for the category-wise summarizers, rewriters and pre-trained encoders."""

    prefix, noun, pages = "practice-models/", "practice-model", ["inference:practice-model"]
    queryset = PracticeModel.objects.all()
    serializer_class, detailed, filterset_class = PracticeModelRow, PracticeModelInFull, PracticeModelFilters

    @starts("matcher/", MatcherTraining)
    def train_matcher(self, data: Data) -> Job:
        """Train a matcher on a set of articles."""
        method = ":".join(filter(None, [MATCHING.name, data.pop("options", "")]))
        return actions.submit_matcher_training(method, **data, user=self.user)

    @post(f"{ONE}promote/", Use, PracticeModelInFull)
    def promote(self, data: Data) -> PracticeModel:
        """Let the reader use this model, or stop."""
        actions.use_in_reader(self.found, used=data["used"])
        return self.found
