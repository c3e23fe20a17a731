"""The record itself. Nothing in it is ever rewritten: an undo is one more row."""

import uuid
from collections.abc import Collection, Iterable
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.errors import DeepformError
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
    """An undo that is itself undone puts its change back in force."""
    undone: set[str] = set()
    for row in reversed(rows_where(record, "action", ["undo"]).to_pylist()):
        if row["change_id"] not in undone:
            undone.add(row["undoes"])
    return undone


def in_force(record: pa.Table) -> pa.Table:
    undone = pa.array(list(undone_changes(record)), pa.string())
    is_void = pc.or_(pc.is_in(record["change_id"], undone), pc.equal(record["action"], "undo"))
    return record.filter(pc.invert(is_void))


def undo(lake: Lake, reviewer: str, change_id: str) -> Row:
    """Returns the first row of the change that it took back."""
    record = table(lake).read()
    rows = rows_where(record, "change_id", [change_id]).to_pylist()
    if not rows:
        raise DeepformError("there is no such change to undo")
    if change_id in undone_changes(record):
        raise DeepformError("that change has already been undone")
    about = {name: rows[0][name] for name in ("sha256", "file_id", "first_page")}
    append(lake, change(reviewer, [about | {"action": "undo", "undoes": change_id}]))
    return dict(rows[0])


def sponsor_names(record: pa.Table) -> dict[str, str]:
    """The latest decision on each spelling."""
    rows = rows_where(in_force(record), "action", ["sponsor"]).to_pylist()
    return {row["field"]: row["new_value"] for row in rows}


def sponsor_overrides(lake: Lake) -> pa.Table:
    names = sponsor_names(table(lake).read({"action": ["sponsor", "undo"]}))
    return OVERRIDES.from_rows({"advertiser": each, "sponsor": names[each]} for each in names)
