"""Stores what the page shows of the next release: its documents, sponsors and report.

It runs as a process of its own, because on a large lake it would hold up every page.
"""

import json
import os
import shutil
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
from deepform_dagster.pipeline.release_folder import FOLDER
from deepform_dagster.publishing.report import assets, parts
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.ledger import SPONSORS

# Those that a correction changes at once, and those that wait for the next count.
OWN_COLUMNS = [
    *("sha256", "first_page", "last_page", "kind", "layout", *FIELDS),
    *("needs_review", "doubts", "corrected_fields", "error"),
]
LEDGER_COLUMNS = [
    *("file_id", "call_sign", "sponsor_id", "sponsor"),
    *("buy_id", "counts_as", "counted_amount", "count_reason"),
]
_LISTED = {"documents": [*OWN_COLUMNS, *LEDGER_COLUMNS], "sponsors": SPONSORS.names}
_READ = {"documents": list({*_LISTED["documents"], *parts.DOCUMENT_COLUMNS})}  # of others, all


class Count(NamedTuple):
    inputs: str  # the state of the lake that was counted
    corrections: int  # how many rows of the record it reflects
    report_version: str


def count(lake: Lake) -> None:
    inputs = release.inputs_version(lake)
    recorded = len(corrections.table(lake).read(columns=["action"]))
    tables = _published(lake) or _built(lake)
    folder = _folder()
    with FileLock(folder / "lock"):
        (folder / "count.json").unlink(missing_ok=True)
        for name, columns in _LISTED.items():
            pq.write_table(tables[name].select(columns), folder / f"{name}.parquet")
        shutil.rmtree(report_folder(), ignore_errors=True)
        report_folder().mkdir()
        done = Count(inputs, recorded, parts.write_parts(report_folder(), tables))
        (folder / "count.tmp").write_text(json.dumps(done))
        (folder / "count.tmp").replace(folder / "count.json")


def _published(lake: Lake) -> dict[str, pa.Table] | None:
    """Reads the releases if they are up to date, which is far quicker than building them."""
    years = release.known_years(lake)
    if release.are_sponsors_stale(lake) or release.stale_years(lake, years):
        return None
    folders = [f"{FOLDER}/{year}" for year in release.summaries(lake, years)]
    return {
        name: pa.concat_tables(
            read_shard(lake.store, f"{folder}/{name}.parquet", columns=_READ.get(name))
            for folder in folders
        )
        for name in parts.TABLES
        if folders
    }


def _built(lake: Lake) -> dict[str, pa.Table]:
    ledger = release.build(lake)
    return {name: getattr(ledger, name) for name in parts.TABLES}


def load_count(database: duckdb.DuckDBPyConnection) -> Count | None:
    """Creates the tables of the last count, if there was one."""
    folder = _folder()
    with FileLock(folder / "lock"):
        if not (folder / "count.json").exists():
            return None
        for name in _LISTED:
            database.from_arrow(pq.read_table(folder / f"{name}.parquet")).create(name)
        return Count(*json.loads((folder / "count.json").read_text()))


def report_folder() -> Path:
    return _folder() / "report"


def _folder() -> Path:
    lake = settings.lake_root().removeprefix(str(settings.home()))  # a home may be moved
    name = sha256_of(repr([lake, _LISTED, Count._fields]).encode() + assets()["report.js"])[:12]
    folder = settings.cache_folder() / "review" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


if __name__ == "__main__":
    os.nice(5)
    try:
        count(settings.open_lake())
    except (DeepformError, OSError) as error:
        sys.exit(str(error))
