"""A period is a year, a quarter or a month. What a service says in one is what it said at its end."""

from datetime import UTC, datetime, timedelta
from itertools import count
from typing import NamedTuple

MONTHS = {"year": 12, "quarter": 3, "month": 1}
# The one period of a dataset whose policies have no dates.
UNDATED = "all"


class Period(NamedTuple):
    name: str
    moment: datetime


def periods_of(first: datetime, last: datetime, by: str) -> list[Period]:
    """The last period is taken at `last`, since nothing is known of its rest."""
    months, periods = MONTHS[by], []
    for number in count((12 * first.year + first.month - 1) // months):
        year, month = divmod(number * months, 12)
        next_year, next_month = divmod((number + 1) * months, 12)
        end = datetime(next_year, next_month + 1, 1, tzinfo=UTC) - timedelta(microseconds=1)
        name = {"year": f"{year}", "quarter": f"{year}-Q{month // 3 + 1}", "month": f"{year}-{month + 1:02}"}[by]
        periods.append(Period(name, min(end, last)))
        if end >= last:
            break
    return periods
