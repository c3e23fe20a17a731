"""Reads and adds to the record of corrections. An undo is one more row: none is rewritten."""

import uuid
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.lake.shards import ShardedTable
from deepform_dagster.schema.corrections import CORRECTIONS
from deepform_dagster.schema.sponsors import OVERRIDES
from deepform_dagster.schema.table import Row


def table(lake: Lake) -> ShardedTable:
    return lake.table(CORRECTIONS)


def change(reviewer: str, rows: Iterable[Row]) -> list[Row]:
    """Stamps rows as one change."""
    stamp = {"change_id": uuid.uuid4().hex, "changed_at": datetime.now(UTC), "reviewer": reviewer}
    return [row | stamp for row in rows]


def append(lake: Lake, rows: Iterable[Row]) -> None:
    table(lake).append(CORRECTIONS.from_rows(rows))


def rows_where(record: pa.Table, column: str, values: Collection[str]) -> pa.Table:
    return record.filter(pc.is_in(record[column], pa.array(list(values), pa.string())))


def undone_changes(record: pa.Table) -> set[str]:
    """The ids of undone changes. An undo that is itself undone puts its change back in force."""
    undone: set[str] = set()
    for row in reversed(rows_where(record, "action", ["undo"]).to_pylist()):
        if row["change_id"] not in undone:
            undone.add(row["undoes"])
    return undone


def in_force(record: pa.Table) -> pa.Table:
    undone = pa.array(list(undone_changes(record)), pa.string())
    is_void = pc.or_(pc.is_in(record["change_id"], undone), pc.equal(record["action"], "undo"))
    return record.filter(pc.invert(is_void))


class SponsorDecision(NamedTuple):
    sponsor: str
    moved_by: str | None  # the change that last gave the spelling to another sponsor


def sponsor_decisions(record: pa.Table) -> dict[str, SponsorDecision]:
    """The latest decision on each spelling.

    A spelling that only went along with its sponsor goes back once the change that had given it
    to that sponsor is undone.
    """
    decisions: dict[str, SponsorDecision] = {}
    for row in rows_where(in_force(record), "action", ["sponsor"]).to_pylist():
        moved_by = decisions[row["field"]].moved_by if row["field"] in decisions else None
        if row["basis_id"] in (None, moved_by):
            is_moved = row["old_value"] != row["new_value"]
            decisions[row["field"]] = SponsorDecision(
                row["new_value"], row["change_id"] if is_moved else moved_by
            )
    return decisions


def sponsor_overrides(lake: Lake) -> pa.Table:
    decisions = sponsor_decisions(table(lake).read({"action": ["sponsor", "undo"]}))
    return OVERRIDES.from_rows(
        {"advertiser": spelling, "sponsor": each.sponsor} for spelling, each in decisions.items()
    )
