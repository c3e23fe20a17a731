"""What is known of each file, and the helpers that the ledger uses on Arrow tables."""

import os
from functools import cache
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.schema.ledger import FILES, UNKNOWN_YEAR
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.schema.table import Table


def _even(year: str) -> str:
    """Gives SQL for an election year: an odd year counts toward the next."""
    return f"({year} + {year} % 2)"


# A runoff's flight starts in December, or in the first five days of January, and ends soon after.
_AIRED = _even("year(greatest(least(flight_from, flight_to) - 5, flight_to - 45))")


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
    found = columns_of(table) | columns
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


def columns_of(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    return dict(zip(table.column_names, table.columns, strict=True))


def with_columns(table: pa.Table, *others: pa.Table, **columns: Any) -> pa.Table:
    """Puts tables of one length side by side. Of columns with one name, the last is kept."""
    found = {name: each[name] for each in (table, *others) for name in each.column_names}
    return pa.table(found | columns)


def numbered(table: pa.Table) -> pa.Table:
    """Adds each row's position as `row`."""
    return with_columns(table, row=pa.array(np.arange(len(table))))


def describe_files(documents: pa.Table, listing: pa.Table) -> pa.Table:
    """Gives FILES for every file that is listed or has a document, with its main one's year."""
    years = query(
        f"""
        WITH flights AS (
            SELECT file_id, coalesce(max({_AIRED}) FILTER (is_main), max({_AIRED})) AS aired
            FROM documents GROUP BY file_id
        )
        -- The autumn's last invoices are often filed in January, in the next year's folder.
        SELECT file_id, coalesce(if(
            folder_year % 2 = 1 AND aired = folder_year - 1, aired,
            coalesce({_even("folder_year")}, aired)
        )::TEXT, '{UNKNOWN_YEAR}') AS election_year
        FROM listing FULL JOIN flights USING (file_id) ORDER BY file_id
        """,
        documents=documents.select(["file_id", "is_main", "flight_from", "flight_to"]),
        listing=conformed(listing, FILES),
    )
    listed = rows_for(years["file_id"], listing) if len(listing) else years
    told = conformed(listed, LISTING)
    is_withdrawn = pc.equal(told["availability"], "withdrawn").fill_null(False)
    files = conformed(with_columns(listed, years), FILES, is_withdrawn=is_withdrawn)
    filed_on = pc.coalesce(files["filed_on"], files["uploaded_at"].cast(pa.date32()))
    withdrawn_on = pc.coalesce(files["withdrawn_on"], told["changed_at"].cast(pa.date32()))
    withdrawn_on = pc.if_else(is_withdrawn, pc.max_element_wise(withdrawn_on, filed_on), None)
    return conformed(files, FILES, filed_on=filed_on, withdrawn_on=withdrawn_on)


def with_files(documents: pa.Table, files: pa.Table) -> pa.Table:
    """Adds its file's columns to each document, and `dated_year`, for when it has no other.

    In a bundle of buys from several elections, each goes by its own flight.
    """
    documents = with_columns(documents, rows_for(documents["file_id"], files))
    dates = ["file_id", "election_year", "flight_from", "flight_to", "revision_date"]
    years = query(
        f"""
        SELECT if(min(aired) OVER file < max(aired) OVER file AND aired IS NOT NULL,
                aired::TEXT, election_year) AS election_year,
            -- January's paperwork is about the autumn before.
            {_even("year(revision_date - 31)")}::TEXT AS dated_year
        FROM (SELECT *, {_AIRED} AS aired FROM documents)
        WINDOW file AS (PARTITION BY file_id) ORDER BY row
        """,
        documents=numbered(documents.select(dates)),
    )
    return with_columns(documents, years)


def possible_years(documents: pa.Table, listing: pa.Table) -> list[str]:
    """Lists every year that a file can end up in, which is known before buys are counted."""
    files = describe_files(documents, listing)
    documents = with_files(documents, files)
    own = documents["election_year"]
    years = files["election_year"], own, documents["dated_year"].filter(pc.equal(own, UNKNOWN_YEAR))
    return sorted({year for each in years for year in pc.unique(each).drop_null().to_pylist()})
