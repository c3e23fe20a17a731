"""What is known of each file: its listing, its days and its election year."""

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.arrow import conformed, numbered, query, rows_for, with_columns
from deepform_dagster.schema.ledger import FILES, UNKNOWN_YEAR
from deepform_dagster.schema.listing import LISTING


def _even(year: str) -> str:
    """Gives SQL for an election year: an odd year counts toward the next."""
    return f"({year} + {year} % 2)"


def election_of(day: str) -> str:
    """Gives SQL for the election year of a day."""
    return _even(f"year({day})")


# A runoff's flight starts in December, or in the first five days of January, and ends soon after.
_AIRED = election_of("greatest(least(flight_from, flight_to) - 5, flight_to - 45)")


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
            {election_of("revision_date - 31")}::TEXT AS dated_year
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
