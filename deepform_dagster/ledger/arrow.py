"""Helpers for Arrow tables: SQL over them, and their columns put together."""

import os
from functools import cache
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.schema.table import Table


@cache
def _database(process_id: int) -> duckdb.DuckDBPyConnection:
    """Opens one empty database per process, because opening costs more than most queries."""
    return duckdb.connect()


def query(sql: str, **tables: pa.Table) -> pa.Table:
    with _database(os.getpid()).cursor() as connection:
        for name, table in tables.items():
            connection.register(name, table)
        return connection.sql(sql).to_arrow_table()


def conformed(table: pa.Table, declared: Table, **columns: Any) -> pa.Table:
    """Gives the declared columns, taken from `columns`, else from the table, else blank."""
    found = dict(zip(table.column_names, table.columns, strict=True)) | columns
    return pa.table(
        [
            found[field.name].cast(field.type)
            if field.name in found
            else pa.nulls(len(table), field.type)
            for field in declared.arrow
        ],
        schema=declared.arrow,
    )


def rows_for(file_ids: pa.ChunkedArray, table: pa.Table) -> pa.Table:
    """Gives the table's row for each file id in turn, all blank where it has none."""
    return table.take(pc.index_in(file_ids, table["file_id"].combine_chunks()))


def with_columns(table: pa.Table, *others: pa.Table, **columns: Any) -> pa.Table:
    """Puts tables of one length side by side. Of columns with one name, the last is kept."""
    found = {name: each[name] for each in (table, *others) for name in each.column_names}
    return pa.table(found | columns)


def numbered(table: pa.Table) -> pa.Table:
    """Adds each row's position as `row`."""
    return with_columns(table, row=pa.array(np.arange(len(table))))
