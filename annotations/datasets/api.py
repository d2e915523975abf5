from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from rest_framework import serializers

from annotations.datasets import actions, queries
from annotations.datasets.models import ALIGNERS, Dataset, FrozenContract, Import, SetAside, Snapshot, WrittenReference
from annotations.datasets.references import references_in
from annotations.datasets.views import TEST_SHARE
from annotations.jobs import uploads
from annotations.jobs.checking import read_apart
from annotations.jobs.models import Job
from annotations.rest.bodies import Body, ByName, Data, Upload, check_upload, choice, flag, strings, text
from annotations.rest.jobs import starts
from annotations.rest.listing import IdFilter, one_page, one_page_of
from annotations.rest.resources import Listed, Resource, Shown
from annotations.rest.routes import ONE, get, post
from summarizers.corpora.downloads.catalogue import PUBLISHED
from summarizers.corpora.hints import Hints, pairs_in
from summarizers.corpora.layouts import LAYOUTS
from summarizers.corpora.preview import preview_upload
from summarizers.documents.sandbox import Exhausted
from summarizers.errors import BadInput
from summarizers.upload_validation import try_corpus

SIZES = ("sentences", "labelled", "risky", "categorised", "judged")


def dataset_field(help_text: str = "A dataset's name.", **more: Any) -> ByName:
    return ByName(queries.dataset_named, help_text=help_text, **more)


class NewImport(Body):
    file = Upload(help_text="Whatever `privsum import` reads, with a folder as a zip.")
    name = text("The dataset to make or add to. The file's name, if left out.")
    source = text(
        "The source that it corrects or starts. The file's name, if left out.", max_length=actions.SOURCE_LENGTH
    )
    layout = choice(LAYOUTS, "If it is recognised wrongly.")
    aligner = choice(ALIGNERS, "How quotes are matched to sentences.")
    credit = text("Who labelled it.", max_length=500)
    licence = text(max_length=200)
    columns = strings("For a table, the column of each role that is not recognised, as in text=Clause.")
    classes = strings("The class that each of its labels means, as in risky=bad.")
    categories = flag("A label that is no class is a category.")
    keep_all = flag("In a history, what looks like an error page or a bot wall becomes a version too.")
    dry_run = flag("Report, and store nothing.")

    def validate(self, data: Data) -> Data:
        data["name"] = actions.check_name(data.get("name") or PurePath(data["file"].name).stem)
        data["same_as"] = data.pop("source", "")
        columns, classes = (
            pairs_in(data.pop("columns", ()), "text=Clause"),
            pairs_in(data.pop("classes", ()), "risky=bad"),
        )
        data["hints"] = Hints(columns, classes, data.pop("categories", False))
        check_upload("file", data["file"], try_corpus, data.get("layout", ""), data["hints"])
        return data


class Table(Body):
    file = Upload(help_text="A table of sentences and labels.")

    def validate(self, data: Data) -> Data:
        try:
            found = read_apart(data["file"], preview_upload)
        except Exhausted:
            raise BadInput(f"{data['file'].name} is too large to look through. Send its first rows.") from None
        if found is None:
            raise BadInput(f"{data['file'].name} is in a layout that needs no mapping. Import it as it is.")
        return asdict(found)


class Preview(serializers.Serializer):
    columns = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(child=serializers.CharField()), help_text="The first few.")
    total = serializers.IntegerField()
    roles = serializers.DictField(child=serializers.CharField(), help_text="The column that is guessed for each.")
    values = serializers.JSONField(help_text="For each column with few different values, how often each occurs.")


class NewDownload(Body):
    what = choice(PUBLISHED, required=True)
    name = text("The dataset to make or add to. Called after the download, if left out.")


class LiveService(Body):
    service = serializers.CharField(help_text="Its id, slug, name or domain at tosdr.org.")
    name = text("The dataset to make or add to. tosdr, if left out.")


class Download(serializers.Serializer):
    what = serializers.CharField()
    title = serializers.CharField()
    about = serializers.CharField()
    credit = serializers.CharField()
    licence = serializers.CharField()
    research_only = serializers.BooleanField()
    url = serializers.URLField()


class Lock(Body):
    share = serializers.FloatField(default=TEST_SHARE, help_text="Of the labelled services.")


class NewSnapshot(Body):
    dataset = dataset_field()


class ImportRow(Shown):
    class Meta:
        model = Import
        fields = ["source", "created", "job", "report"]


class DatasetRow(Shown):
    name = serializers.CharField(source="collection")
    invented = serializers.BooleanField(
        source="collection.invented", help_text="The demo's: no figure on it is evidence."
    )
    locked = serializers.ListField(
        child=serializers.CharField(), help_text="The keys of the services in its test split."
    )
    unfinished = serializers.ListField(
        child=serializers.CharField(), help_text="The histories of which only part has been imported."
    )
    snapshot = serializers.IntegerField(
        source="current_snapshot.pk", allow_null=True, help_text="The one that is equal to it, once that is taken."
    )

    class Meta:
        model = Dataset
        fields = ["id", "name", "credit", "sources", "aligner", "invented", "is_test_set", "locked", "test_runs"]
        fields += ["snapshot", "is_history", "unfinished"]


class SetAsideRow(Shown):
    class Meta:
        model = SetAside
        fields = ["service", "title", "date", "reason", "source", "excerpt"]


class DatasetInFull(DatasetRow):
    imports = ImportRow(many=True)
    set_aside = SetAsideRow(many=True, help_text="The records of a history that did not become versions.")

    class Meta(DatasetRow.Meta):
        fields = [*DatasetRow.Meta.fields, "imports", "set_aside"]


class Sizes(serializers.Serializer):
    services = serializers.IntegerField()
    sentences = serializers.IntegerField()
    labelled = serializers.IntegerField(help_text="Sentences that are good, neutral, bad or blocker.")
    risky = serializers.IntegerField()
    categorised = serializers.IntegerField(help_text="Segments with categories.")


class SnapshotRow(Shown):
    dataset = serializers.CharField()
    counts = Sizes(source="totals.sizes")
    judged = serializers.IntegerField(source="totals.judged", help_text="Sentences with a class or with categories.")
    references = serializers.IntegerField(source="totals.references", help_text="Written references.")

    class Meta:
        model = Snapshot
        fields = ["id", "dataset", "hash", "protocol", "created", "counts", "judged", "references"]


class SnapshotInFull(SnapshotRow):
    scheme = serializers.JSONField(source="scheme_json", allow_null=True, help_text="The categories of its segments.")
    warnings = serializers.ListField(
        source="totals.bias", child=serializers.CharField(), help_text="About labels made with a model's help."
    )

    class Meta(SnapshotRow.Meta):
        fields = [*SnapshotRow.Meta.fields, "scheme", "sources", "cases", "warnings"]


class ContractRow(Shown):
    key = serializers.CharField(source="service.key")
    fold = serializers.IntegerField(help_text="From 0. Below that, it is in the locked test split or withheld for it.")

    class Meta:
        model = FrozenContract
        fields = ["id", "snapshot", "service", "key", "group", "fold", *SIZES, "references"]


class ReferenceRow(Shown):
    key = serializers.CharField(source="service.key")
    source = serializers.CharField(source="statement.source", allow_null=True, help_text="What it was imported from.")
    document = serializers.CharField(help_text="Its policy's key. Empty for a summary of the whole contract.")
    clause = serializers.CharField(help_text="The words that it summarises. Empty for a whole policy or contract.")
    replaces = serializers.CharField(help_text="The reference that a project corrected with it.")

    class Meta:
        model = WrittenReference
        fields = ["id", "service", "key", "document", "clause", "start", "text", "author", "origin"]
        fields += ["source", "project", "replaces"]


class ReferenceFilters(django_filters.FilterSet):
    dataset = django_filters.CharFilter(method="in_dataset")
    service = IdFilter()
    author = django_filters.CharFilter()

    def in_dataset(self, rows: QuerySet[WrittenReference], _: str, name: str) -> QuerySet[WrittenReference]:
        return rows.filter(Q(dataset=None, service__collection__name=name) | Q(dataset__collection__name=name))


class DatasetFilters(django_filters.FilterSet):
    name = django_filters.CharFilter("collection__name")


class SnapshotFilters(django_filters.FilterSet):
    dataset = django_filters.CharFilter("dataset__collection__name")
    hash = django_filters.CharFilter(lookup_expr="startswith", help_text="The hash, or its beginning.")


class ContractFilters(django_filters.FilterSet):
    snapshot = IdFilter()
    service = IdFilter()


class Datasets(Listed):
    """Named collections of labelled policies."""

    prefix, noun, pages = "datasets/", "dataset", ["datasets:dataset"]
    queryset = queries.all_datasets()
    serializer_class, detailed, filterset_class = DatasetRow, DatasetInFull, DatasetFilters

    @starts("", NewImport)
    def upload(self, data: Data) -> Job:
        """Import a file into a new dataset, or add it to one.

        It takes the place of what its source said before. The job's notes and problems are the import's report.
        """
        with uploads.kept(data.pop("file")) as source:
            return actions.submit_import(source, user=self.user, **data)

    @post("preview/", Table, Preview)
    def preview(self, found: Data) -> Data:
        """A table's columns and values, from which to write an import's mapping. Nothing is stored."""
        return found

    @starts(f"{ONE}lock/", Lock)
    def lock(self, data: Data) -> Job:
        """Set aside a test split that never trains anything. It cannot be undone."""
        return actions.submit_lock(self.found, data["share"], user=self.user)


class Downloads(Resource):
    """Public corpora, which a worker fetches from their publishers."""

    prefix, noun = "downloads/", "download"

    @get("", one_page_of(Download))
    def catalog(self) -> Data:
        """What can be downloaded, and under what licence."""
        return one_page(
            {"what": what, "title": one.title, "about": one.about} | asdict(one.credit)
            for what, one in PUBLISHED.items()
        )

    @starts("", NewDownload)
    def start(self, data: Data) -> Job:
        """Download a corpus and import it."""
        return actions.submit_download(**data, user=self.user)

    @starts("tosdr-service/", LiveService)
    def fetch_service(self, data: Data) -> Job:
        """Add or refresh one service from ToS;DR's live API."""
        return actions.submit_service(**data, user=self.user)


class Snapshots(Listed):
    """A dataset frozen, with a hash. Training, evaluation and exports read nothing else."""

    prefix, noun, pages = "snapshots/", "snapshot", ["datasets:snapshot"]
    queryset = Snapshot.objects.select_related("dataset__collection").defer("cases")
    serializer_class, detailed, filterset_class = SnapshotRow, SnapshotInFull, SnapshotFilters

    @starts("", NewSnapshot)
    def take(self, data: Data) -> Job:
        """Take a snapshot of a dataset as it is now, or find the one that is equal to it."""
        return actions.submit_snapshot(data["dataset"], user=self.user)


class Contracts(Listed):
    """Each service of a snapshot, with its fold."""

    prefix, noun = "contracts/", "contract"
    queryset = FrozenContract.objects.select_related("service").only(
        "snapshot", "service__key", "group", "fold", *SIZES, "references"
    )
    serializer_class, filterset_class = ContractRow, ContractFilters


class References(Listed):
    """Written summaries, of a contract, a policy or a clause. Import a file of them to add or correct some."""

    prefix, noun = "references/", "reference"
    queryset = references_in(Dataset.objects.all()).select_related("service", "statement").defer("statement__points")
    serializer_class, filterset_class = ReferenceRow, ReferenceFilters
