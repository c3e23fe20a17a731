"""Keeps the listing right for ZIPs, whose members are listed once the ZIP has been fetched.

Each member then has a row of its own, and the ZIP's last row says `unpacked`, which keeps the
ZIP itself out of the dataset.
"""

from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.shards import ShardedTable
from deepform_dagster.schema.lake import DOWNLOADS, LISTED_FILES
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.file_ids import member_of, split_key


def in_place_of(archive: Row, members: list[Row]) -> pa.Table:
    """The listing rows that put members in the place of their ZIP."""
    now = {"listed_at": datetime.now(UTC)}
    rows = [*members, archive | {"availability": "unpacked"}]
    return LISTED_FILES.from_rows(row | now for row in rows)


def withdraw_members(listed: ShardedTable, events: pa.Table) -> list[pa.Table]:
    """The listing rows that follow from those events which withdraw a ZIP."""
    withdrawals = events.filter(pc.field("availability") == "withdrawn").to_pylist()
    by_key = {event["key"]: event for event in withdrawals}
    zips = listed.read({"key": list(by_key), "availability": ["unpacked"]}, ["day", "key"])
    keys = listed.read({"day": zips["day"].to_pylist()}, ["key"])["key"].unique().to_pylist()
    paths: dict[str, list[str]] = {key: [] for key in zips["key"].to_pylist()}
    for key, path in map(split_key, keys):
        if path and key in paths:
            paths[key].append(path)
    return [
        in_place_of(by_key[key], [member_of(by_key[key], path) for path in each])
        for key, each in paths.items()
    ]


def unpack_again(downloads: ShardedTable, events: pa.Table) -> None:
    """Makes due each ZIP that is listed anew, as after `forget`, since its members are not."""
    offered = events.filter(pc.field("availability") == "available")
    ids = pc.binary_join_element_wise(offered["key"], offered["version"], " ")
    outcomes = downloads.read({"input": ids.unique()}, ["input", "output", "error"])
    zips = outcomes.filter(pc.field("output").is_null() & pc.field("error").is_null())
    downloads.append(DOWNLOADS.from_rows({"input": name} for name in zips["input"].to_pylist()))
