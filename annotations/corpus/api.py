from functools import partial
from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from annotations.corpus import actions, queries
from annotations.corpus.forms import DocumentsForm, VersionForm
from annotations.corpus.models import Policy, PolicyVersion, Service
from annotations.corpus.search import with_phrase
from annotations.jobs.models import Job
from annotations.rest.access import Who
from annotations.rest.bodies import Body, Data, Upload, check_upload, filled, text
from annotations.rest.jobs import starts
from annotations.rest.listing import FlagFilter, IdFilter, one_page, one_page_of
from annotations.rest.resources import Listed, Shown
from annotations.rest.routes import ONE, get
from summarizers.documents.outline import outlined
from summarizers.documents.readers import FORMATS
from summarizers.types import Contract
from summarizers.upload_validation import try_documents


class Pasted(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        """NUL, which text from a PDF can hold, is dropped as it is on the page."""
        return super().to_internal_value(data).replace("\0", "")


class NewVersion(Body):
    url = text("The policy's web address, which a worker fetches.")
    text = Pasted(required=False, allow_blank=True, help_text="Or the policy itself.")
    documents = serializers.ListField(
        child=Upload(allow_empty_file=True), required=False, help_text=f"Or files: {FORMATS}."
    )
    form: Any = VersionForm

    def validate(self, data: Data) -> Data:
        data = filled(partial(self.form, files={"documents": data.get("documents")}), data).cleaned_data
        for file in data["documents"]:
            check_upload("documents", file, try_documents)
        return data


class NewPolicies(NewVersion):
    service = text("Whose policy it is.")
    title = text("If the service has a policy with this title, this becomes its new version.")
    form = DocumentsForm


class ServiceRow(Shown):
    dataset = serializers.CharField(source="collection", allow_null=True, help_text="Null if it was added by hand.")

    class Meta:
        model = Service
        fields = ["id", "key", "name", "url", "dataset"]


class PolicyRow(Shown):
    service_name = serializers.CharField(source="service")
    dataset = serializers.CharField(source="service.collection", allow_null=True)
    version = serializers.IntegerField(source="current_id", help_text="Its current version.")
    words = serializers.IntegerField(source="current.words")

    class Meta:
        model = Policy
        fields = ["id", "key", "title", "service", "service_name", "dataset", "version", "words"]


class VersionRow(Shown):
    service = serializers.IntegerField(source="policy.service_id")
    added_by = serializers.CharField(source="contribution", allow_null=True, help_text="Null if it was imported.")
    layout_only = serializers.BooleanField(
        source="recording.layout_only",
        allow_null=True,
        help_text="Whether it has the words of the version before. Null unless it is from a history.",
    )
    technical = serializers.BooleanField(
        source="recording.technical",
        allow_null=True,
        help_text="Whether its archive only changed how it extracts the page. Null unless it is from a history.",
    )

    class Meta:
        model = PolicyVersion
        fields = ["id", "policy", "service", "sha256", "source", "words", "english", "created", "added_by"]
        fields += ["layout_only", "technical"]


class TableCell(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    header = serializers.CharField(help_text="The words that head its column, if any do.")


class TextBlock(serializers.Serializer):
    kind = serializers.CharField(help_text="One of heading, paragraph, item, header (a row of them), row and note.")
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    level = serializers.IntegerField(help_text="A heading's level, a row's place in its table, or its depth in lists.")
    marker = serializers.CharField(help_text="Its bullet or number.")
    parent = serializers.IntegerField(help_text="Its lead-in, outer item or row, or what a note is on. Or else -1.")
    cells = TableCell(many=True)
    ocr = serializers.BooleanField()


class VersionInFull(VersionRow):
    headings = serializers.JSONField(help_text="The start, end and level of each.")
    unread = serializers.ListField(child=serializers.IntegerField(), help_text="The pages that could not be read.")
    reread_from = serializers.IntegerField(allow_null=True, help_text="The version whose file was read again for it.")
    text = serializers.CharField(help_text="The very characters that offsets count.")

    class Meta(VersionRow.Meta):
        fields = [*VersionRow.Meta.fields, "headings", "unread", "reread_from", "text"]


class Sentence(serializers.Serializer):
    number = serializers.IntegerField(help_text="From 0.")
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    heading = serializers.BooleanField()
    lead_in = serializers.CharField(allow_null=True, help_text="For a list item, the sentence that opens its list.")


class ServiceFilters(django_filters.FilterSet):
    key = django_filters.CharFilter()
    dataset = django_filters.CharFilter("collection__name")
    by_hand = FlagFilter("collection", lookup_expr="isnull", help_text="Only those that are in no dataset.")


class PolicyFilters(django_filters.FilterSet):
    service = IdFilter()
    dataset = django_filters.CharFilter("service__collection__name")
    by_hand = FlagFilter("service__collection", lookup_expr="isnull", help_text="Only those that are in no dataset.")
    q = django_filters.CharFilter(method="search", max_length=200, help_text="A phrase in its names or its text.")

    def search(self, policies: QuerySet[Policy], _: str, phrase: str) -> QuerySet[Policy]:
        return with_phrase(policies, phrase)


class VersionFilters(django_filters.FilterSet):
    policy = IdFilter()
    service = IdFilter("policy__service")
    dataset = django_filters.CharFilter("policy__service__collection__name")
    sha256 = django_filters.CharFilter()


class Services(Listed):
    """Whoever publishes policies. A service's current versions, in order, are its contract."""

    prefix, noun, who, pages = "services/", "service", Who.USERS, ["corpus:service"]
    queryset = Service.objects.published().select_related("collection")
    serializer_class, filterset_class = ServiceRow, ServiceFilters

    def rows(self) -> QuerySet[Service]:
        return self.queryset.standing() if self.action == "list" else self.queryset.all()


class Policies(Listed):
    """Each has one or more versions."""

    prefix, noun, who = "policies/", "policy", Who.USERS
    queryset = queries.listed_policies()
    serializer_class, filterset_class = PolicyRow, PolicyFilters

    @starts("", NewPolicies)
    def add(self, data: Data) -> Job:
        """Add policies: a text, files, zips of them or a web address.

        The job makes a version for each.
        """
        return actions.submit_documents(self.user, **data)

    @starts(f"{ONE}versions/", NewVersion)
    def add_version(self, data: Data) -> Job:
        """Give a policy a new version, if its text has changed.

        Anyone can fetch its own address again. Any other text is for an admin, or whoever added the policy, to give.
        """
        return actions.submit_version(self.user, self.found, **data)

    @starts(f"{ONE}reread/", None)
    def reread(self) -> Job:
        """Read a policy's stored file again.

        If the result differs, it becomes a new version, and projects carry their labels over.
        """
        return actions.submit_rereading([self.found], self.user)


class Versions(Listed):
    """A policy's text at one time. It never changes, so labels and scores point into it by offset."""

    prefix, noun, who = "versions/", "version", Who.USERS
    pages = ["inference:read-version", "workbench:changes"]
    queryset = (
        PolicyVersion.objects.published()
        .select_related("policy", "contribution__user", "recording")
        .defer("text", "headings")
    )
    serializer_class, detailed, filterset_class = VersionRow, VersionInFull, VersionFilters

    @get(f"{ONE}sentences/", one_page_of(Sentence))
    def sentences(self) -> Data:
        """A version's sentences."""
        found = Contract((self.found.segmentation().document(),)).sentences
        return one_page(
            {"number": number, "heading": one.is_heading}
            | {name: getattr(one, name) for name in ("start", "end", "text", "lead_in")}
            for number, one in enumerate(found)
        )

    @get(f"{ONE}blocks/", one_page_of(TextBlock))
    def blocks(self) -> Data:
        """A version's headings, paragraphs, list items, table rows and notes, numbered from 0."""
        return one_page(TextBlock(outlined(self.found.segmentation().document()).blocks, many=True).data)
