"""Works through the plan for the `deepform` command. Dagster is loaded only if a job is due."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from deepform_dagster.lake.store import MendedError
from deepform_dagster.models.model import stored_version
from deepform_dagster.orchestration.instance import dagster_home
from deepform_dagster.pipeline import listing, plan, settings
from deepform_dagster.pipeline.gate import RefusedError
from deepform_dagster.pipeline.plan import Work
from deepform_dagster.pipeline.stage import Progress
from deepform_dagster.sources.source import BlockedError, MaybeBlockedError, Source, SourceError

if TYPE_CHECKING:
    from deepform_dagster.orchestration.embedded import EmbeddedDagster

SECONDS_BETWEEN_RELEASES = 15 * 60  # while a long backfill goes on
_FAULTS_TO_STOP_AT = ((MaybeBlockedError, 2), (BlockedError, 1), (SourceError, 5))  # in a row
_MOST_PLANS = 3
_MOST_MENDS = 50
_MOST_RELEASE_STEPS = 4  # link and release, twice: files that keep arriving wait for a later run


class Runner:
    def __init__(self, progress: Progress) -> None:
        self._dagster_home = dagster_home()
        self.lake = settings.open_lake()
        self.progress = progress
        self.facts: dict[str, list[dict[str, Any]]] = {}
        """For each asset, its metadata from each partition of each run."""
        self.partition_facts: dict[str, dict[str | None, dict[str, Any]]] = {}
        """For each asset, the latest metadata of each partition."""
        self.changes: list[dict[str, float] | None] = []
        """How the buys changed each time that a year was published, if that could be told."""
        self.listing_faults: list[str] = []
        self.refusal: RefusedError | None = None
        self.is_blocked = False
        self._started = datetime.now(UTC)
        self._next_release = time.monotonic() + SECONDS_BETWEEN_RELEASES
        self._faults_in_a_row = 0
        self._mends = 0
        self._dagster: EmbeddedDagster | None = None

    def close(self) -> None:
        if self._dagster:
            self._dagster.close()

    def execute(
        self, job: Any, keys: Sequence[object] = (), config: dict[str, Any] | None = None
    ) -> None:
        """Runs a job whether or not the plan asks for it."""
        self._do(Work(job.name, keys, config))

    def ingest(self, source: Source, days: Sequence[date]) -> None:
        """Lists the days, and takes their files through. Call `catch_up` after it."""
        for work in self._with_progress(plan.to_ingest(source.name, days)):
            if not self.is_blocked:
                with self.past_source_faults(), suppress(MendedError):
                    self._do(work)

    def catch_up(self) -> None:
        """Finishes what earlier runs left. After a block, it reads what was fetched."""

        def finish() -> None:
            for _ in range(_MOST_PLANS):  # a block or a damaged PDF changes what is due
                may_fetch = not self.is_blocked
                due = plan.to_finish(self.lake, self._champion(), self._started, may_fetch)
                for work in self._with_progress(due):
                    if not (may_fetch and self.is_blocked):
                        with self.past_source_faults():
                            self._do(work)
                if not due:
                    break

        self._mending(finish, then=lambda: None)

    def publish(self) -> None:
        def steps() -> None:
            for _ in range(_MOST_RELEASE_STEPS):
                if not (work := plan.to_publish(self.lake)):
                    break
                self._do(work)

        started, self.refusal = time.monotonic(), None
        self._next_release = float("inf")
        try:
            self._mending(steps, then=self.catch_up)
        except RefusedError as error:
            self.refusal = error
        seconds = time.monotonic() - started  # a large lake gives at most a tenth of its time to it
        self._next_release = time.monotonic() + max(SECONDS_BETWEEN_RELEASES, 9 * seconds)

    def make_searchable(self) -> None:
        days = listing.listed_files(self.lake).read(columns=["day"])["day"].unique().to_pylist()
        runs = [Work("make_searchable", run) for run in plan.day_ranges(sorted(days))]
        for work in self._with_progress(runs):
            self._mending(partial(self._do, work), then=self.catch_up)

    @contextmanager
    def past_source_faults(self, prefix: str = "") -> Iterator[None]:
        """Notes a day or station that the source cannot list, so that it holds up no other."""
        try:
            yield
            self._faults_in_a_row = 0
        except (BlockedError, SourceError) as error:
            self.listing_faults.append(f"{prefix}{error}")
            self._faults_in_a_row += 1
            most = next(count for kind, count in _FAULTS_TO_STOP_AT if isinstance(error, kind))
            self.is_blocked |= self._faults_in_a_row >= most

    def _do(self, work: Work) -> None:
        if not self._dagster:
            from deepform_dagster.orchestration.embedded import EmbeddedDagster

            self._dagster = EmbeddedDagster(self._dagster_home, self.progress)
        if work.job in ("ingest", *plan.JOBS_TO_FINISH):
            self._dagster.record_champion(self._champion())
        for asset, partitions in self._dagster.execute(work).items():
            self.facts.setdefault(asset, []).extend(partitions.values())
            self.partition_facts.setdefault(asset, {}).update(partitions)
            if asset == "ad_dataset":
                self.changes += [year.get("changed") for year in partitions.values()]

    def _mending(self, attempt: Callable[[], None], then: Callable[[], None]) -> None:
        """Tries again after damage has made some work due, which `then` does."""
        while True:
            try:
                return attempt()
            except MendedError:
                self._mends += 1
                if self._mends > _MOST_MENDS:
                    raise
                then()

    def _champion(self) -> str:
        return stored_version(settings.champion_folder())

    def _with_progress(self, runs: list[Work]) -> Iterator[Work]:
        """Counts the days, and between runs publishes what there is from time to time."""
        done, days = 0, sum(len(work.keys) for work in runs)
        for work in runs:
            if time.monotonic() > self._next_release:
                self.publish()
            if days > 1:
                self.progress("Days", done, days)
            yield work
            done += len(work.keys)
        if days > 1:
            self.progress("Days", done, days)
