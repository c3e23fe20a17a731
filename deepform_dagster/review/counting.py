"""Stores what the page lists: the ledger that the next release would hold, cut down.

It runs as a process of its own, because on a large lake it would hold up every page.
"""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.lake.parquet import read_shard
from deepform_dagster.pipeline import corrections, release, settings
from deepform_dagster.schema.fields import FIELDS

# Those that a correction changes at once, and those that wait for the next count.
OWN_COLUMNS = [
    *("sha256", "first_page", "last_page", "kind", "layout", *FIELDS),
    *("needs_review", "doubts", "corrected_fields", "error"),
]
LEDGER_COLUMNS = [
    *("file_id", "call_sign", "sponsor_id", "sponsor"),
    *("buy_id", "counts_as", "counted_amount", "count_reason"),
]
_AMOUNTS = ["ordered_amount", "invoiced_amount"]
_COLUMNS = {
    "documents": [*OWN_COLUMNS, *LEDGER_COLUMNS],
    "buys": [
        *("buy_id", "station", "contract_num", "sponsor_id", "sponsor", "fec_committee_id"),
        *("flight_from", "flight_to", "is_cancelled", "needs_review", "review_reason", "note"),
        *("agency", "election_year", *_AMOUNTS),
        *("ordered_needs_review_amount", "invoiced_needs_review_amount"),
    ],
    "spending": ["sponsor_id", "week", "election_year", *_AMOUNTS],
}


class Count(NamedTuple):
    inputs: str  # the state of the lake that was counted
    corrections: int  # how many rows of the record it reflects


def count(lake: Lake) -> None:
    inputs = release.inputs_version(lake)
    recorded = len(corrections.table(lake).read(columns=["action"]))
    tables = _published(lake) or _built(lake)
    folder = _folder()
    with FileLock(folder / "lock"):
        (folder / "count.json").unlink(missing_ok=True)
        for name, table in tables.items():
            pq.write_table(table, folder / f"{name}.parquet")
        done = Count(inputs, recorded)
        (folder / "count.tmp").write_text(json.dumps(done))
        (folder / "count.tmp").replace(folder / "count.json")


def _published(lake: Lake) -> dict[str, pa.Table] | None:
    """Reading the release is far quicker than building it, if it is up to date."""
    years = release.known_years(lake)
    if release.are_sponsors_stale(lake) or release.stale_years(lake, years):
        return None
    folders = [f"{release.FOLDER}/{year}" for year in release.summaries(lake, years)]
    return {
        name: pa.concat_tables(
            read_shard(lake.store, f"{folder}/{name}.parquet", columns=columns)
            for folder in folders
        )
        for name, columns in _COLUMNS.items()
        if folders
    }


def _built(lake: Lake) -> dict[str, pa.Table]:
    ledger = release.build(lake)
    return {name: getattr(ledger, name).select(columns) for name, columns in _COLUMNS.items()}


def load_count(database: duckdb.DuckDBPyConnection) -> Count | None:
    """Creates the tables of the last count, if there was one."""
    folder = _folder()
    with FileLock(folder / "lock"):
        if not (folder / "count.json").exists():
            return None
        for name in _COLUMNS:
            database.from_arrow(pq.read_table(folder / f"{name}.parquet")).create(name)
        return Count(*json.loads((folder / "count.json").read_text()))


def _folder() -> Path:
    lake = settings.lake_root().removeprefix(str(settings.home()))  # a home may be moved
    name = sha256_of(repr([lake, _COLUMNS, Count._fields]).encode())[:12]
    folder = settings.cache_folder() / "review" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


if __name__ == "__main__":
    os.nice(5)
    try:
        count(settings.open_lake())
    except (DeepformError, OSError) as error:
        sys.exit(str(error))
