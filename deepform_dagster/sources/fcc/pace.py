"""Keeps all processes to one request rate, by a shared gate that closes behind each request."""

import math
import time
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from deepform_dagster.sources.source import BlockedError

LONGEST_WAIT_SECONDS = 15 * 60


class Gate(Protocol):
    def try_to_pass(self, then_close_for: float) -> float:
        """Passes if the gate is open and returns 0, or else the seconds until it opens."""

    def close_for(self, seconds: float) -> None:
        """Closes the gate for at least this long."""


def wait_for_turn(gate: Gate, interval_seconds: float) -> None:
    while remaining := gate.try_to_pass(interval_seconds):
        if remaining > max(LONGEST_WAIT_SECONDS, interval_seconds):
            minutes = math.ceil(remaining / 60)
            raise BlockedError(f"the FCC asked for no requests in the next {minutes} minutes")
        time.sleep(remaining)


class FileGate:
    """A gate for the processes of one machine. Its file holds the time at which it opens."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self._path = path
        self._lock = FileLock(path.with_suffix(".lock"))

    def try_to_pass(self, then_close_for: float) -> float:
        with self._lock:
            if not (remaining := self._remaining()):
                self.close_for(then_close_for)
            return remaining

    def close_for(self, seconds: float) -> None:
        with self._lock:
            self._path.write_text(str(time.time() + max(seconds, self._remaining())))

    def _remaining(self) -> float:
        try:
            return max(0.0, float(self._path.read_text()) - time.time())
        except ValueError:  # it is new, or damaged
            return 0.0


class RedisGate:
    """A gate for workers that share no disk. It is closed for as long as a key lives."""

    KEY = "deepform:fcc-gate"

    def __init__(self, url: str) -> None:
        from redis import Redis

        self._redis = Redis.from_url(url, socket_timeout=30)

    def try_to_pass(self, then_close_for: float) -> float:
        if self._redis.set(self.KEY, 1, nx=True, px=_milliseconds(then_close_for)):
            return 0.0
        return max(self._redis.pttl(self.KEY), 1) / 1000

    def close_for(self, seconds: float) -> None:
        duration = _milliseconds(seconds)
        transaction = self._redis.pipeline()
        transaction.set(self.KEY, 1, nx=True, px=duration)
        transaction.pexpire(self.KEY, duration, gt=True)
        transaction.execute()


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))
