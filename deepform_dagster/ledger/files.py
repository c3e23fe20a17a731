"""What is known of each file: its place in the FCC's folders, and its election year."""

from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.schema.ledger import FILES, UNKNOWN_YEAR
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.schema.table import Table
from deepform_dagster.values import election_year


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
    """A file with no year of its own, such as a credit memo, goes with its buy, else its date."""
    facts = [("buy_election_year", "min"), ("revision_date", "max")]
    found = rows_for(files["file_id"], documents.group_by("file_id").aggregate(facts))
    year = _election_years(pc.year(found["revision_date_max"]))
    year = pc.coalesce(found["buy_election_year_min"], year)
    own = files["election_year"]
    return conformed(files, FILES, election_year=pc.if_else(pc.equal(own, UNKNOWN_YEAR), year, own))


def possible_years(documents: pa.Table, listing: pa.Table) -> list[str]:
    """Every year that a file can end up in, which is known before buys are counted."""
    files = describe_files(documents, listing)
    own = rows_for(documents["file_id"], files.select(["file_id", "election_year"]))
    dates = documents["revision_date"].filter(pc.equal(own["election_year"], UNKNOWN_YEAR))
    years = files["election_year"], _election_years(pc.year(dates))
    return sorted({year for each in years for year in pc.unique(each).to_pylist()})


def _election_years(years: pa.ChunkedArray) -> pa.ChunkedArray:
    distinct = pc.unique(years)
    names = [str(election_year(year)) if year else UNKNOWN_YEAR for year in distinct.to_pylist()]
    return pa.array(names, pa.string()).take(pc.index_in(years, distinct))


def describe_files(documents: pa.Table, listing: pa.Table) -> pa.Table:
    """FILES, for every file that is listed or has a document."""
    years = query(
        """
        WITH flights AS (
            SELECT file_id, year(coalesce(max(flight_to) FILTER (is_main), max(flight_to))) AS aired
            FROM documents GROUP BY file_id
        )
        -- The autumn's last invoices are often filed in January, in the next year's folder.
        SELECT file_id, if(
            folder_year % 2 = 1 AND aired = folder_year - 1, aired, coalesce(folder_year, aired)
        ) AS year
        FROM listing FULL JOIN flights USING (file_id) ORDER BY file_id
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
        election_year=_election_years(years["year"]),
        is_withdrawn=pc.equal(availability, "withdrawn").fill_null(False),
    )
