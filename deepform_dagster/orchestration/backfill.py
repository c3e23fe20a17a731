"""Fetches a whole election in rounds: it walks some stations, reads their files and publishes."""

import random
import time
from collections.abc import Callable, Iterator, Sequence

from deepform_dagster.orchestration import jobs
from deepform_dagster.orchestration.runner import Runner
from deepform_dagster.pipeline import listing, plan
from deepform_dagster.sources.fcc.connection import OUTAGES_BEFORE_STOPPING
from deepform_dagster.sources.fcc.source import FccSource
from deepform_dagster.sources.source import BlockedError, SourceError

# Rounds grow, so that the first release comes early and later ones take little of the time.
ROUND_GROWTH = 3
MOST_FILES_IN_A_ROUND = 10_000  # about three hours of downloads
STATIONS_TO_ESTIMATE_FROM = 30


def backfill_election(
    runner: Runner, source: FccSource, year: int, say: Callable[[str], None]
) -> None:
    """Takes each service in turn, TV first. One that cannot be listed does not stop the rest."""
    runner.catch_up()  # or what an earlier run left would spoil the estimate
    services = source.filters.services
    for turn, service in enumerate(services, start=1):
        stations = []
        if not runner.is_blocked:
            with runner.past_source_faults(f"could not list the {service} stations: "):
                stations = source.stations(service)
        due = listing.unwalked_stations(runner.lake, source, stations, year)
        # Those done are then a fair sample, and those that failed before are not all in front.
        random.shuffle(due)
        started = time.monotonic()
        for done, files in _rounds(runner, due, year):
            runner.catch_up()
            runner.publish()
            if not runner.is_blocked:
                left = time_left(time.monotonic() - started, done, len(due))
                then = f" Then {', '.join(services[turn:])}." if services[turn:] else ""
                say(
                    f"{service}: {len(stations) - len(due) + done:,} of {len(stations):,} "
                    f"stations. New files in this run: {files:,}. {left}{then}"
                )


def walk(runner: Runner, stations: Sequence[str], year: int) -> Iterator[int]:
    """Walks each station in a run of its own, and gives the number of files that were new."""
    faults_in_a_row = 0
    for done, station in enumerate(stations):
        if runner.is_blocked or faults_in_a_row == OUTAGES_BEFORE_STOPPING:
            runner.listing_faults.append(f"not walked: {len(stations) - done:,} more")
            return
        runner.progress("Walking stations", done, len(stations))
        before = _listed(runner)
        try:
            runner.execute(
                jobs.walk_station, [station], plan.config_of("station_filings", year=year)
            )
            faults_in_a_row = 0
        except (BlockedError, SourceError) as error:
            runner.listing_faults.append(f"could not walk {station}: {error}")
            runner.is_blocked = isinstance(error, BlockedError)
            faults_in_a_row += 1
        runner.progress("Walking stations", done + 1, len(stations))
        yield _listed(runner) - before


def time_left(seconds: float, done: int, total: int) -> str:
    """Estimates from this run's own pace, once it has done enough stations to go by."""
    if done == total:
        return "Done."
    if done < STATIONS_TO_ESTIMATE_FROM:
        return "It is too early to say how long the rest will take."
    hours = seconds / done * (total - done) / 3600
    span = f"{hours / 24:.0f} days" if hours >= 48 else f"{hours:.0f} hours"
    return f"At this pace the rest takes {f'about {span}' if hours >= 2 else 'under 2 hours'}."


def _rounds(runner: Runner, stations: Sequence[str], year: int) -> Iterator[tuple[int, int]]:
    """Stops after each round with the numbers of stations walked and of files listed so far."""
    files, due_at = 0, 1
    for done, new in enumerate(walk(runner, stations, year), start=1):
        files += new
        if files >= due_at or done == len(stations):
            yield done, files
            due_at = files + min(ROUND_GROWTH * files, MOST_FILES_IN_A_ROUND)


def _listed(runner: Runner) -> int:
    return sum(facts["new"] for facts in runner.facts.get("station_filings", []))
