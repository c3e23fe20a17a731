"""Records which files there are, and under which day. It only ever adds to what is known."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.lake.shards import ShardedTable
from deepform_dagster.pipeline import zips
from deepform_dagster.pipeline.stage import Progress, no_progress
from deepform_dagster.schema.lake import COMPLETE_LISTINGS, DOWNLOADS, LISTED_FILES
from deepform_dagster.schema.listing import WALKS
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.fcc.times import eastern_day, last_invoices_by
from deepform_dagster.sources.source import Source, SourceError

if TYPE_CHECKING:
    from deepform_dagster.sources.fcc.source import FccSource

FIRST_DAY = date(2012, 1, 1)  # the FCC's online file opened that year
REREAD_DAYS = 3  # the FCC's history of a day can still change for this long
CATCH_UP_DAYS = 60
WALK_LASTS = timedelta(days=30)  # longer than a backfill of TV and cable takes

EVENT = ["key", "version", "availability", "changed_at"]


def today() -> date:
    return eastern_day(datetime.now(UTC))


def check_year(year: int) -> int:
    if not FIRST_DAY.year <= year <= today().year + 4:
        raise DeepformError(f"the FCC has no folders for the year {year}")
    return year


def listed_files(lake: Lake) -> ShardedTable:
    return lake.table(LISTED_FILES, sort_by="day")


def walks(lake: Lake) -> ShardedTable:
    return lake.table(WALKS)


def list_days(
    lake: Lake, source: Source, days: Sequence[date], progress: Progress = no_progress
) -> pa.Table:
    """Lists the days, and returns what is new. A file with no upload date goes under the last.

    A day that fails is reported at the end, so that it does not keep later ones from being listed.
    """
    if not source.has_upload_days:
        rows = unseen_files(lake, source)
        return _add(lake, source, [row | {"day": max(days)} for row in rows])
    added, faults = [], []
    for done, day in enumerate(days):
        progress("Listing days", done, len(days))
        is_over = day < today()
        try:
            rows = [row | {"day": day} for row in source.list_files(day)]
        except SourceError as error:
            faults.append((day, error))
            continue
        added.append(_add(lake, source, _unseen_events(lake, rows)))
        if is_over:
            _mark_complete(lake, day.isoformat())
    progress("Listing days", len(days), len(days))
    if faults:
        failed = ", ".join(day.isoformat() for day, _ in faults)
        raise SourceError(f"could not list {failed}: {faults[0][1]}")
    return pa.concat_tables(added)


def unseen_files(lake: Lake, source: Source) -> list[Row]:
    """The files of a folder or prefix that are new or changed since they were last listed."""
    rows = source.list_files(today())
    known = listed_files(lake).read({"key": [row["key"] for row in rows]})
    known = known.select(["key", "version", "listed_at"]).sort_by("listed_at")
    versions = dict(zip(known["key"].to_pylist(), known["version"].to_pylist(), strict=True))
    return [row for row in rows if versions.get(row["key"]) != row["version"]]


def walk_station(lake: Lake, source: "FccSource", station: str, year: int) -> pa.Table:
    """Lists a station's files of an election under the days of their uploads. Returns what is new.

    If some could not be listed, the rest are kept and the station stays unwalked.
    """
    added, faults = [], []
    for walk in source.walk(station, year):
        rows = [
            row | {"day": min(max(eastern_day(row["uploaded_at"]), FIRST_DAY), today())}
            for row in walk.files
        ]
        added.append(_add(lake, source, _unseen_events(lake, rows)))
        faults += walk.faults
        if not walk.faults:
            facts = {"year": year, "words": _words(source), "walked_at": datetime.now(UTC)}
            walks(lake).append(WALKS.from_rows([walk.station | facts]))
    if faults:
        raise SourceError(faults[0])
    return pa.concat_tables(added)


def unwalked_stations(
    lake: Lake, source: "FccSource", stations: Sequence[str], year: int
) -> list[str]:
    """Picks the stations that have no complete walk of the election.

    A walk made while the election's files were still arriving counts only for `WALK_LASTS`.
    """
    since = min(last_invoices_by(year), datetime.now(UTC) - WALK_LASTS)
    walked = {
        row["facility_id"]
        for row in walks(lake).read({"year": [year]}).to_pylist()
        if row["walked_at"] >= since and row["words"] in (None, _words(source))
    }
    return [station for station in stations if station not in walked]


def nightly_days(lake: Lake, tonight: date) -> list[date]:
    """The last few finished days, and those missed since the first recent day that was listed."""
    complete = _complete(lake)
    recent = [tonight - timedelta(days=age) for age in range(CATCH_UP_DAYS, 0, -1)]
    first = next((day for day in recent if day.isoformat() in complete), tonight)
    missed = [day for day in recent if day > first and day.isoformat() not in complete]
    return sorted({*missed, *recent[-REREAD_DAYS:]})


def _unseen_events(lake: Lake, rows: list[Row]) -> list[Row]:
    known = listed_files(lake).read(
        {"day": {row["day"] for row in rows}, "key": [row["key"] for row in rows]}, EVENT
    )
    seen = {tuple(row.values()) for row in known.to_pylist()}
    return [row for row in rows if tuple(map(row.get, EVENT)) not in seen]


def _add(lake: Lake, source: Source, rows: list[Row]) -> pa.Table:
    provenance = {"origin": source.name, "listed_at": datetime.now(UTC)}
    added = LISTED_FILES.from_rows(row | provenance for row in rows)
    zips.unpack_again(lake.table(DOWNLOADS, sort_by="input"), added)
    listed = listed_files(lake)
    listed.append(pa.concat_tables([added, *zips.withdraw_members(listed, added)]))
    return added


def _words(source: "FccSource") -> str | None:
    return " ".join(sorted(source.filters.words)) or None


def _mark_complete(lake: Lake, scope: str) -> None:
    row = {"scope": scope, "listed_at": datetime.now(UTC)}
    lake.table(COMPLETE_LISTINGS).append(COMPLETE_LISTINGS.from_rows([row]))


def _complete(lake: Lake) -> set[str]:
    return set(lake.table(COMPLETE_LISTINGS).read()["scope"].to_pylist())
