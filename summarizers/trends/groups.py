"""A table of groups says which sector, country or other group each service belongs to."""

from collections.abc import Mapping
from typing import NamedTuple

from summarizers.errors import BadInput, listed
from summarizers.io.names import key_of
from summarizers.io.records import Record, read_records

SERVICE = ("service", "service_name", "company", "name", "website", "site")
GROUP = ("group", "sector", "country", "industry", "category", "region")
MOST_GROUPS, LONGEST_NAME = 50, 100


class Groups(NamedTuple):
    """`of` gives a service's group by the service's key. The `unknown` names fit no service."""

    of: dict[str, str]
    unknown: list[str]


def read_groups(data: bytes, name: str, keys: Mapping[str, str]) -> Groups:
    """`keys` has each service's key, by the `key_of` its key and of its name."""
    groups, spellings = Groups({}, []), dict[str, str]()
    for record in read_records(data, name, [SERVICE]):
        service = record["service"]
        group = " ".join(record[_group_column(record, name)].split())
        if not (service and group):
            continue
        if len(group) > LONGEST_NAME:
            raise record.error(f"the group's name is over {LONGEST_NAME} characters long. Shorten it.")
        group = spellings.setdefault(group.casefold(), group)
        if (key := keys.get(service) or keys.get(key_of(service))) is None:
            groups.unknown.append(service)
        elif groups.of.setdefault(key, group) != group:
            raise record.error(f"{service} is in both {groups.of[key]!r} and {group!r}. Give each service one group.")
    if not groups.of:
        strangers = f" It has {listed(groups.unknown, 3)}." * bool(groups.unknown)
        raise BadInput(f"{name} gives no service of the dataset a group.{strangers} Name them as the site does.")
    if len(set(groups.of.values())) > MOST_GROUPS:
        raise BadInput(f"{name} has over {MOST_GROUPS} groups. Merge the small ones.")
    return groups


def _group_column(record: Record, name: str) -> str:
    others = [column for column in record.values if column and column not in SERVICE]
    known = [column for column in others if column in GROUP]
    for choices in (["group"] * ("group" in known), known, others):
        if len(choices) == 1:
            return choices[0]
    raise BadInput(f"{name} has no one column of groups, beside its services. Call that column group.")
