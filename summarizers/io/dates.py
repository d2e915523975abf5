"""A date is read only if it can mean one day. Without a time zone it is in UTC."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from summarizers.errors import BadInput

EARLIEST_YEAR = 1900
DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d{4}\b")
YEAR_FIRST = re.compile(r"\d{4}\D|\d{8}(?:\d{6})?$")
# As in 2024-06-26, 20240626, Open Terms Archive's 2024-06-26T12-05-03Z or the Wayback Machine's 20240626120503.
IN_A_NAME = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<gap>[-_.]?)(?P<month>[01]\d)(?P=gap)(?P<day>[0-3]\d)"
    r"(?:[T_ -]?(?P<hour>[0-2]\d)[-_.:]?(?P<minute>[0-5]\d)[-_.:]?(?P<second>[0-5]\d)(?:\.\d+)?Z?)?(?!\d)"
)


def date_of(text: str, place: str) -> datetime:
    dates = _readings(text)
    if len(dates) != 1 or min(dates).year < EARLIEST_YEAR:
        problem = "could mean several days" if len(dates) > 1 else "is not a date"
        raise BadInput(f"{place}: {text[:40]!r} {problem}. Write it as year, month and day, as in 2024-06-26.")
    return dates.pop()


def date_in(name: str) -> tuple[datetime | None, str]:
    """Return the date in a file's or a folder's name, and the rest of the name."""
    if found := IN_A_NAME.search(name):
        year, month, day, hour, minute, second = (
            int(found[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second")
        )
        with suppress(ValueError):
            before, after = name[: found.start()].rstrip(" -_.(["), name[found.end() :].lstrip(" -_.)]")
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC), f"{before} {after}".strip()
    return None, name


def _readings(text: str) -> set[datetime]:
    with suppress(ValueError, OverflowError):
        return {_in_utc(datetime.fromisoformat(text))}
    orders = [(False, False), (True, False), (False, True)]
    if DOTTED.match(text):
        orders = [(True, False)]
    elif YEAR_FIRST.match(text):
        orders = [(False, True)]
    with suppress(ValueError, OverflowError, parser.UnknownTimezoneWarning), warnings.catch_warnings():
        warnings.simplefilter("error", parser.UnknownTimezoneWarning)
        # What the text leaves out is taken from the default, so two defaults show that something is missing.
        return {
            _in_utc(parser.parse(text[:100], default=default, dayfirst=day_first, yearfirst=year_first))
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            for day_first, year_first in orders
        }
    return set()


def _in_utc(date: datetime) -> datetime:
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
