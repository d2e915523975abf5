"""Accounts, the audit log, and deleting."""

from collections.abc import Callable
from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from annotations.accounts.models import User
from annotations.corpus.models import Policy
from annotations.datasets.models import Dataset
from annotations.operations import audit, deleting, people
from annotations.operations.forms import PersonForm
from annotations.operations.models import AuditEntry
from annotations.rest.bodies import Body, Data, choice, filled
from annotations.rest.resources import Listed, Resource, Shown
from annotations.rest.routes import ONE, get, patch, post
from summarizers.errors import BadInput


class NewPerson(Body):
    username = serializers.CharField()
    role = choice(("member", "admin"), default="member")


class NewRole(Body):
    role = choice(people.ROLES)


class Confirmation(Body):
    name = serializers.CharField(help_text="Its name, so that a wrong id deletes nothing.")


class PersonRow(Shown):
    role = serializers.SerializerMethodField(help_text="admin, member or suspended.")

    class Meta:
        model = User
        fields = ["id", "username", "role", "date_joined", "last_login"]

    def get_role(self, person: User) -> str:
        return people.role_of(person)


class PersonWithLink(PersonRow):
    link = serializers.SerializerMethodField(help_text="By which they set their password, once.")

    class Meta(PersonRow.Meta):
        fields = [*PersonRow.Meta.fields, "link"]

    def get_link(self, person: User) -> str:
        return self.context["request"].build_absolute_uri(people.password_link(person))


class Dependents(serializers.Serializer):
    lost = serializers.ListField(child=serializers.CharField())
    kept = serializers.ListField(child=serializers.CharField())
    obstacles = serializers.SerializerMethodField(help_text="While there are any, it cannot be deleted.")

    def get_obstacles(self, dependents: deleting.Dependents) -> list[str]:
        return [f"“{thing}” {reason}" for thing, reason in dependents.obstacles]


class EntryRow(Shown):
    class Meta:
        model = AuditEntry
        fields = ["id", "at", "admin", "action", "address"]


class PersonFilters(django_filters.FilterSet):
    username = django_filters.CharFilter()


class EntryFilters(django_filters.FilterSet):
    admin = django_filters.CharFilter()


class People(Listed):
    """The site's accounts."""

    prefix, noun = "people/", "person"
    queryset = User.objects.all()
    serializer_class, filterset_class = PersonRow, PersonFilters

    @post("", NewPerson, PersonWithLink, 201)
    def add(self, data: Data) -> User:
        """Add an account. It has no password until its link is opened."""
        person = people.add_person(**filled(PersonForm, data).cleaned_data)
        audit.describe(self.request._request, f"Added {person} as {data['role']}")
        return person

    @patch(ONE, NewRole, PersonRow)
    def change(self, data: Data) -> User:
        """Change someone's role, or suspend them."""
        if "role" in data:
            people.set_role(self.found, data["role"])
            audit.describe(self.request._request, f"Set the role of {self.found} to {data['role']}")
        return self.found


class Deleting(Resource):
    """GET says what would be lost, and POST deletes it for good."""

    prefix, noun = "", "deletion"

    def rows(self) -> QuerySet[Any]:
        kinds: dict[str, Any] = {"policy": Policy.objects.exclude(current=None), "dataset": Dataset.objects}
        return kinds.get(self.action.rpartition("_")[2], User.objects).all()

    @get(f"policies/{ONE}delete/", Dependents)
    def of_policy(self) -> deleting.Dependents:
        """What depends on a policy."""
        return deleting.of_policy(self.found)

    @post(f"policies/{ONE}delete/", Confirmation, None)
    def delete_policy(self, data: Data) -> None:
        """Delete a policy, with its versions."""
        self._delete("policy", deleting.delete_policy, data["name"])

    @get(f"datasets/{ONE}delete/", Dependents)
    def of_dataset(self) -> deleting.Dependents:
        """What depends on a dataset."""
        return deleting.of_dataset(self.found)

    @post(f"datasets/{ONE}delete/", Confirmation, None)
    def delete_dataset(self, data: Data) -> None:
        """Delete a dataset, with its snapshots and experiments."""
        self._delete("dataset", deleting.delete_dataset, data["name"])

    @get(f"people/{ONE}delete/", Dependents)
    def of_person(self) -> deleting.Dependents:
        """What depends on an account."""
        return deleting.of_person(self.found)

    @post(f"people/{ONE}delete/", Confirmation, None)
    def delete_person(self, data: Data) -> None:
        """Delete an account. Its labels stay, under no name."""
        self._delete("account", deleting.delete_person, data["name"])

    def _delete(self, kind: str, delete: Callable[[Any], None], name: str) -> None:
        if name != str(self.found):
            raise BadInput(f"That {kind} is called {str(self.found)!r}, and not {name!r}. Nothing was deleted.")
        delete(self.found)
        audit.describe(self.request._request, f"Deleted the {kind} {name}")


class AuditEntries(Listed):
    """Every change that an admin made, through a page or here."""

    prefix, noun = "audit/", "audit-entry"
    queryset = AuditEntry.objects.all()
    serializer_class, filterset_class = EntryRow, EntryFilters
