"""The database has each host's turn, pause and robots.txt, so that they hold for all workers."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from annotations.watching.models import Host, RobotsFile
from summarizers.io.visiting import HostIsBusy

# A turn lapses if its worker dies. This is longer than any one read can wait.
HOLD = timedelta(minutes=3)
ROBOTS_KEPT_FOR = timedelta(days=1)
RENEWED_EVERY_SECONDS = 5
POLLED_EVERY_SECONDS = 0.25
RETRY_SECONDS = 60


class StoredHosts:
    """`say` hears of each wait, and may raise to cancel."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._renewed = say, 0.0

    def take_turn(self, host: str, patience: float) -> None:
        Host.objects.get_or_create(name=host)
        row, limit = Host.objects.filter(name=host), timezone.now() + timedelta(seconds=patience)
        while True:
            now, free_at, held_until = timezone.now(), *row.values_list("free_at", "held_until").get()
            is_free = max(free_at, held_until) <= now
            if is_free and row.filter(free_at__lte=now, held_until__lte=now).update(held_until=now + HOLD):
                return
            if max(free_at, now) > limit:
                raise HostIsBusy(host, (free_at - now).total_seconds() if free_at > now else RETRY_SECONDS)
            self._say(f"Waiting for its turn at {host}")
            time.sleep(POLLED_EVERY_SECONDS)

    def keep_turn(self, host: str) -> None:
        if time.monotonic() - self._renewed > RENEWED_EVERY_SECONDS:
            self._renewed = time.monotonic()
            self._say(f"Fetching from {host}")
            Host.objects.filter(name=host).update(held_until=timezone.now() + HOLD)

    def end_turn(self, host: str) -> None:
        Host.objects.filter(name=host).update(held_until=timezone.now())

    def pause(self, host: str, seconds: float) -> None:
        until = timezone.now() + timedelta(seconds=seconds)
        Host.objects.filter(name=host, free_at__lt=until).update(free_at=until)

    def robots(self, origin: str) -> str | None:
        fresh = RobotsFile.objects.filter(origin=origin, fetched__gt=timezone.now() - ROBOTS_KEPT_FOR)
        return fresh.values_list("text", flat=True).first()

    def keep_robots(self, origin: str, text: str) -> None:
        RobotsFile.objects.update_or_create(origin=origin, defaults={"text": text, "fetched": timezone.now()})
