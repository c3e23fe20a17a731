"""HTTP requests to the FCC: paced, named as ours, retried on faults and stopped by a block."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import TypeVar

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from deepform_dagster.reading.opening import check_size
from deepform_dagster.sources.fcc.pace import Gate, wait_for_turn
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.source import BlockedError, ForbiddenError, SourceError

T = TypeVar("T")

ATTEMPTS = 5
OUTAGES_BEFORE_STOPPING = 20
LONGEST_RETRY_AFTER_SECONDS = 24 * 3600
_BLOCK_PAGE = re.compile(rb"\s*<.*Access Denied", re.DOTALL)


class BadReplyError(Exception):
    """The reply is not what was asked for, and the next one may be."""


class OutageError(BadReplyError):
    """The server did not answer, or said that it could not."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes

    def raise_if_outage(self) -> None:
        if self.status >= 500 or self.status in (408, 429):
            raise OutageError(f"HTTP {self.status}")


class Connection:
    def __init__(self, settings: FccSettings, gate: Gate, attempts: int = ATTEMPTS) -> None:
        self._gate = gate
        self._attempts = attempts
        self._interval_seconds = settings.interval_seconds
        self._outages_in_a_row = 0
        purpose = "; ".join(filter(None, ["research on political advertising", settings.contact]))
        self._client = httpx.Client(
            headers={"User-Agent": f"deepform-dagster/{version('deepform-dagster')} ({purpose})"},
            timeout=settings.timeout_seconds,
            follow_redirects=True,
            # A hook, so that a redirect waits for its turn too.
            event_hooks={"request": [lambda _: wait_for_turn(gate, settings.interval_seconds)]},
        )

    def get(self, url: httpx.URL, interpret: Callable[[Reply], T]) -> T:
        """Asks again, at growing intervals, for as long as `interpret` raises `BadReplyError`."""
        retrying = Retrying(
            retry=retry_if_exception_type(BadReplyError),
            stop=stop_after_attempt(self._attempts),
            wait=wait_exponential(multiplier=2 * self._interval_seconds),
            reraise=True,
        )
        outages_before, self._outages_in_a_row = self._outages_in_a_row, 0
        try:
            return retrying(lambda: interpret(self._request(url)))
        except BadReplyError as error:
            if isinstance(error, OutageError):
                self._outages_in_a_row = outages_before + 1
            if self._outages_in_a_row >= OUTAGES_BEFORE_STOPPING:
                raise BlockedError(f"the FCC seems to be down ({error}); try later") from error
            raise SourceError(f"{error} from {url}") from error

    def _request(self, url: httpx.URL) -> Reply:
        try:
            with self._client.stream("GET", url) as response:
                if pause := retry_after_seconds(response.headers.get("Retry-After", "")):
                    self._gate.close_for(pause)
                reply = Reply(response.status_code, _body(response))
        except httpx.RequestError as error:
            raise OutageError(f"no complete reply ({error or type(error).__name__})") from error
        if reply.status == 403 or (reply.status != 401 and _BLOCK_PAGE.match(reply.body[:1024])):
            raise ForbiddenError(
                f"{url.host} refused us (HTTP {reply.status}). "
                "Try again in a day, with a longer DEEPFORM_FCC_INTERVAL"
            )
        return reply


def retry_after_seconds(header: str) -> float:
    """Reads a `Retry-After` header: a number of seconds or a date. Anything else counts as 0."""
    seconds = 0.0
    with suppress(ValueError):
        is_number = header.isdigit()
        seconds = int(header) if is_number else _seconds_until(header)
    return min(max(seconds, 0.0), LONGEST_RETRY_AFTER_SECONDS)


def _seconds_until(http_date: str) -> float:
    return parsedate_to_datetime(http_date).timestamp() - time.time()


def _body(response: httpx.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        check_size(len(body))
    return bytes(body)
