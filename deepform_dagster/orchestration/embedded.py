"""Runs the jobs inside this process, for the `deepform` command. The runs show in the web UI."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import dagster as dg
from filelock import FileLock

from deepform_dagster.errors import DeepformError
from deepform_dagster.orchestration import jobs
from deepform_dagster.orchestration.build import build_definitions
from deepform_dagster.orchestration.instance import dagster_home
from deepform_dagster.orchestration.partitions import YEARS, add_keys, day_ranges, range_tags
from deepform_dagster.orchestration.runs import command_tags, runs_under_way
from deepform_dagster.pipeline import listing, release, settings, status
from deepform_dagster.pipeline.stage import Progress
from deepform_dagster.sources.source import Source, SourceError

# Capturing a step's output would take the terminal away from the progress bars.
_NO_CAPTURE = {
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
}
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_FAULTS_IN_AN_OUTAGE = 5  # one after another


class Runner:
    def __init__(self, instance: dg.DagsterInstance, progress: Progress) -> None:
        self.lake = settings.open_lake()
        self.facts: dict[str, list[dict[str, Any]]] = {}
        self.listing_faults: list[str] = []
        self._faults_in_a_row = 0
        self._ingested: set[date] = set()
        self._instance = instance
        self._progress = progress
        self._definitions = build_definitions(
            progress=dg.ResourceDefinition.hardcoded_resource(progress)
        )

    def execute(
        self, job: Any, keys: Sequence[object] = (), config: dict[str, Any] | None = None
    ) -> None:
        """Adds each asset's metadata to `facts`."""
        try:
            result = self._definitions.resolve_job_def(job.name).execute_in_process(
                run_config=_QUIET | (config or {}),
                instance=self._instance,
                tags=command_tags() | (range_tags(keys) if keys else {}),
            )
        except dg.Failure as failure:
            raise (failure.__cause__ or DeepformError(failure.description)) from None
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        # A run over several partitions reports the same for each.
        made = (event.materialization for event in result.get_asset_materialization_events())
        for key, metadata in {each.asset_key: each.metadata for each in made}.items():
            facts = {name: entry.value for name, entry in metadata.items()}
            self.facts.setdefault(key.to_user_string(), []).append(facts)

    def ingest(self, source: Source, days: Sequence[date]) -> None:
        for run in self._ranges(days):
            with self._past_source_faults():
                self.execute(jobs.ingest, run, jobs.config_of("fcc_filings", source=source.name))
                self._ingested.update(run)

    def catch_up(self) -> None:
        """Finishes what earlier runs left, or what an earlier model or reader did."""
        champion = settings.open_registry().champion().model_version
        days = status.unfinished_days(self.lake, champion)
        for run in self._ranges([day for day in days if day not in self._ingested]):
            self.execute(jobs.catch_up, run)

    def walk(self, stations: Sequence[str], year: int) -> None:
        config = jobs.config_of("station_filings", year=year)
        for done, station in enumerate(stations):
            self._progress("Walking stations", done, len(stations))
            with self._past_source_faults(f"could not walk {station}: "):
                self.execute(jobs.walk_station, [station], config)
            self._progress("Walking stations", done + 1, len(stations))

    def publish(self) -> None:
        if release.are_sponsors_stale(self.lake):
            self.execute(jobs.link)
        years = release.known_years(self.lake)
        if release.stale_years(self.lake, years):
            self.execute(jobs.release, add_keys(self._instance, YEARS, years))

    def make_searchable(self) -> None:
        days = listing.listed_files(self.lake).read(columns=["day"])["day"].unique().to_pylist()
        for run in self._ranges(sorted(days)):
            self.execute(jobs.make_searchable, run)

    @contextmanager
    def _past_source_faults(self, prefix: str = "") -> Iterator[None]:
        """One day or station that the source cannot list must not hold up the others."""
        try:
            yield
            self._faults_in_a_row = 0
        except SourceError as error:
            self.listing_faults.append(f"{prefix}{error}")
            self._faults_in_a_row += 1
            if self._faults_in_a_row >= _FAULTS_IN_AN_OUTAGE:
                raise

    def _ranges(self, days: Sequence[date]) -> Iterator[list[date]]:
        done = 0
        for run in day_ranges(days):
            if len(days) > 1:
                self._progress("Days", done, len(days))
            yield run
            done += len(run)
        if len(days) > 1:
            self._progress("Days", done, len(days))


@contextmanager
def runner(progress: Progress) -> Iterator[Runner]:
    folder = dagster_home()
    with FileLock(folder / "setup.lock"):  # two commands must not both create the databases
        instance = dg.DagsterInstance.local_temp(str(folder), overrides=_NO_CAPTURE)
    with instance:
        runs_under_way(instance)
        yield Runner(instance, progress)
