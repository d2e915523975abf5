from typing import Any

from django.db import models
from django.db.models.query_utils import DeferredAttribute


class _StoredOrUnpacked(DeferredAttribute):
    """The instance only ever holds the column's own value, so that it can tell that it lies in a pack."""

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        if instance is None:
            return self
        name = self.field.attname
        if name not in vars(instance):
            vars(instance)[name] = type(instance)._base_manager.values_list(name, flat=True).get(pk=instance.pk)
        stored = vars(instance)[name]
        return stored if stored or instance._state.adding or not instance.unpacked else instance.unpacked.text

    def __set__(self, instance: Any, value: str) -> None:
        """A stored version never changes, so refreshing it has nothing to set."""
        if instance._state.adding:
            vars(instance)[self.field.attname] = value


class VersionText(models.TextField):
    """The column is empty for a version that lies in a pack, and the attribute then gives the text from there."""

    descriptor_class = _StoredOrUnpacked

    def deconstruct(self) -> Any:
        """To a migration or a backup, it is the plain column."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.TextField", arguments, options
