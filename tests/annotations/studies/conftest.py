from datetime import timedelta

import pytest
from django.utils import timezone

from tests.annotations.studies.support import make_study


@pytest.fixture
def study(db):
    return make_study()


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        ahead = timedelta()

        def advance(self, delay):
            self.ahead += delay

    clock, now = Clock(), timezone.now
    monkeypatch.setattr(timezone, "now", lambda: now() + clock.ahead)
    return clock
