from datetime import UTC, datetime, timedelta
from functools import cache

from summarizers.systems.risk.trained import default
from summarizers.trends.finders import RiskFinder
from summarizers.trends.findings import Version
from summarizers.trends.following import Follower
from tests.support import CALM, contract_of

START = datetime(2020, 1, 1, tzinfo=UTC)
TRAINS = "We may use your content to train our artificial intelligence models."
ARBITRATES = "You agree that any dispute will be resolved by binding arbitration, and not in court."


def policy(*sentences):
    return "\n\n".join([*CALM.replace(". ", ".\n").split("\n"), *sentences])


def day(number):
    return START + timedelta(days=number)


@cache
def follower():
    return Follower(RiskFinder(default()), reversals=True)


def followed(*texts, days=None, technical=(), removals=()):
    days = days or range(0, 200 * len(texts), 200)
    versions = (
        Version(at, day(when), text, at in technical, lambda text=text: contract_of(text, name="a.md").documents[0])
        for at, (when, text) in enumerate(zip(days, texts, strict=True))
    )
    return follower().follow(versions, list(map(day, removals)))


def changes_in(*texts, **more):
    return [(one.new, one.change.kind, one.change.subject) for one in followed(*texts, **more).changes]
