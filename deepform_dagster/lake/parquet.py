"""Writes a Parquet file to a store, and reads as little of it as a look-up needs."""

from bisect import bisect_left
from collections.abc import Collection, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from deepform_dagster.lake.store import DamagedError, RemoteFile, Store

Where = Mapping[str, Collection[Any]]

_GROUP_ROWS = 10_000
_SORTED_GROUP_ROWS = 256  # a look-up reads one group for each value


def write_shard(store: Store, key: str, rows: pa.Table, sort_by: str | None = None) -> None:
    file = pa.BufferOutputStream()
    pq.write_table(
        rows.sort_by(sort_by) if sort_by else rows,
        file,
        compression="zstd",
        row_group_size=_SORTED_GROUP_ROWS if sort_by else _GROUP_ROWS,
        write_statistics=[sort_by or "sha256"],
        write_page_checksum=True,
    )
    store.put(key, file.getvalue().to_pybytes())


def read_shard(
    store: Store,
    key: str,
    where: Where | None = None,
    columns: list[str] | None = None,
    schema: pa.Schema | None = None,
) -> pa.Table:
    """Reads the rows whose value in each column of `where` is among those given.

    With `schema`, a shard from an earlier version gets today's columns. New ones are null.
    """
    wanted = {column: _array(values) for column, values in (where or {}).items()}
    with store.open(key) as opened:
        try:
            file = pq.ParquetFile(opened, pre_buffer=False, page_checksum_verification=True)
            schema = schema or file.schema_arrow
            names = list(dict.fromkeys([*(columns or schema.names), *wanted]))
            groups = groups_with(file.metadata, wanted)
            if isinstance(opened, RemoteFile):
                opened.fetch([_span(file.metadata.row_group(group)) for group in groups])
            stored = list(set(names) & set(file.schema.names))
            rows = file.read_row_groups(groups, stored, use_threads=False)
        except FileNotFoundError:
            raise
        except (pa.ArrowInvalid, OSError, UnicodeError) as error:
            raise DamagedError(f"{store.location(key)} is damaged") from error
    rows = _conformed(rows, pa.schema(map(schema.field, names)))
    for column, values in wanted.items():
        is_wanted = pc.is_in(rows[column], values)
        rows = rows if pc.all(is_wanted).as_py() else rows.filter(is_wanted)
    return rows.select(columns or rows.column_names)


def groups_with(file: pq.FileMetaData, wanted: Mapping[str, pa.Array]) -> list[int]:
    """Finds the row groups whose least and greatest values have a wanted one between them."""
    groups = list(range(file.num_row_groups))
    for column, values in wanted.items():
        if column not in file.schema.names:
            return []
        if len(values) < file.num_rows / 10:  # more would be in every group anyway
            number, ordered = file.schema.names.index(column), values.drop_null().sort().to_pylist()
            groups = [g for g in groups if _may_hold(file.row_group(g).column(number), ordered)]
    return groups


def _may_hold(column: pq.ColumnChunkMetaData, ordered: list[Any]) -> bool:
    bounds = column.statistics
    if not (bounds and bounds.has_min_max):
        return True
    first = bisect_left(ordered, bounds.min)
    return first < len(ordered) and bool(ordered[first] <= bounds.max)


def _span(group: pq.RowGroupMetaData) -> range:
    """Gives the bytes of the file that hold a row group."""
    first, last = group.column(0), group.column(group.num_columns - 1)
    start, last_start = (c.dictionary_page_offset or c.data_page_offset for c in (first, last))
    return range(start, last_start + last.total_compressed_size)


def _conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    stored = set(rows.column_names)
    columns = [rows[f.name] if f.name in stored else pa.nulls(len(rows), f.type) for f in schema]
    return pa.table(columns, schema=schema)


def _array(values: Collection[Any]) -> pa.Array:
    return values if isinstance(values, pa.Array) else pa.array(values)
