"""What is known of each file: its place in the FCC's folders, and its election year."""

from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.schema.ledger import FILES, UNKNOWN_YEAR
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.schema.table import Table


def query(sql: str, **tables: pa.Table) -> pa.Table:
    with duckdb.connect() as connection:
        for name, table in tables.items():
            connection.register(name, table)
        return connection.sql(sql).to_arrow_table()


def conformed(table: pa.Table, declared: Table, **columns: Any) -> pa.Table:
    """The declared columns, taken from `columns`, else from the table, else null."""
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
    """The table's row for each file id in turn, all null where it has none."""
    return table.take(pc.index_in(file_ids, table["file_id"].combine_chunks()))


def with_years_of_buys(files: pa.Table, documents: pa.Table) -> pa.Table:
    """A file with no year of its own, such as a credit memo, goes with its buy."""
    buys = documents.group_by("file_id").aggregate([("buy_election_year", "min")])
    of_buys = rows_for(files["file_id"], buys)["buy_election_year_min"].fill_null(UNKNOWN_YEAR)
    own = files["election_year"]
    return conformed(
        files, FILES, election_year=pc.if_else(pc.equal(own, UNKNOWN_YEAR), of_buys, own)
    )


def describe_files(documents: pa.Table, listing: pa.Table) -> pa.Table:
    """FILES, for every file that is listed or has a document."""
    years = query(
        f"""
        WITH flights AS (
            SELECT file_id, coalesce(max(flight_to) FILTER (is_main), max(flight_to)) AS flight_to
            FROM documents GROUP BY file_id
        ), years AS (
            SELECT file_id, coalesce(folder_year, year(flight_to)) AS year
            FROM listing FULL JOIN flights USING (file_id)
        )
        SELECT file_id, coalesce((year + year % 2)::TEXT, '{UNKNOWN_YEAR}') AS election_year
        FROM years ORDER BY file_id
        """,
        documents=documents.select(["file_id", "is_main", "flight_to"]),
        listing=conformed(listing, FILES),
    )
    listed = rows_for(years["file_id"], listing) if len(listing) else years
    availability = conformed(listed, LISTING)["availability"]
    return conformed(
        listed,
        FILES,
        file_id=years["file_id"],
        election_year=years["election_year"],
        is_withdrawn=pc.equal(availability, "withdrawn").fill_null(False),
    )
