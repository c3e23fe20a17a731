"""Puts each document and file in an election year, and says how far each file has got."""

import pyarrow as pa

from deepform_dagster.ledger.arrow import conformed, numbered, query, rows_for, with_columns
from deepform_dagster.ledger.places.locate import locate
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.ledger import PLACE_NAMES, UNKNOWN_YEAR
from deepform_dagster.schema.listing import LISTING

_OWN_YEAR = f"nullif(election_year, '{UNKNOWN_YEAR}')"


def settle_years(documents: pa.Table) -> pa.Table:
    """Gives a counted document with no year that of its buy, else its file's, else its date's."""
    years = query(
        f"""
        SELECT coalesce(
            known, min(known) OVER (PARTITION BY file_id), dated_year, '{UNKNOWN_YEAR}'
        ) AS election_year
        FROM (
            SELECT *, coalesce({_OWN_YEAR}, nullif(buy_election_year, '{UNKNOWN_YEAR}')) AS known
            FROM documents
        ) ORDER BY row
        """,
        documents=numbered(
            documents.select(["file_id", "election_year", "buy_election_year", "dated_year"])
        ),
    )
    return with_columns(documents, years)


def cover_files(
    files: pa.Table, documents: pa.Table, listing: pa.Table, references: References
) -> pa.Table:
    """Gives one row per file and year in which it has documents, with its place and state.

    A file with no dates and no buy, such as one that failed, goes with most of its folder.
    """
    told = conformed(rows_for(files["file_id"], listing) if len(listing) else files, LISTING)
    files = with_columns(files, locate(files, references), source=told["source"])
    places = ", ".join(
        f"if(coalesce(files.facility_id, files.call_sign) IS NULL, place.{name}, files.{name}) "
        f"AS {name}"
        for name in PLACE_NAMES
    )
    return query(
        f"""
        WITH read AS (
            SELECT file_id, election_year, bool_or(status IS DISTINCT FROM 'error') AS is_read,
                bool_or(needs_review) AS needs_review, count(buy_id) > 0 AS has_buy,
                arg_min(struct_pack({", ".join(PLACE_NAMES)}), (call_sign IS NULL, first_page))
                    AS place
            FROM documents GROUP BY ALL
        ), states AS (
            SELECT file_id, {places}, is_withdrawn,
                coalesce(read.election_year, files.election_year) AS election_year,
                coalesce(is_read, false) AS is_read, coalesce(NOT is_read, false) AS is_failed,
                coalesce(is_read AND needs_review, false) AS is_awaiting_review,
                has_buy IS NOT true AND count(*) OVER (PARTITION BY file_id) = 1 AS follows_folder,
                coalesce(folder_path, parse_dirpath(source), '') AS folder
            FROM files LEFT JOIN read USING (file_id)
        ), folders AS (
            SELECT folder, arg_max(election_year, (files, election_year)) AS commonest
            FROM (
                SELECT folder, election_year, count(*) AS files FROM states
                WHERE {_OWN_YEAR} IS NOT NULL GROUP BY ALL
            ) GROUP BY folder
        )
        SELECT states.* EXCLUDE (folder) REPLACE (
                coalesce({_OWN_YEAR}, if(follows_folder, commonest, NULL), election_year)
                    AS election_year
            ),
            is_failed AND states.election_year = '{UNKNOWN_YEAR}' AS is_undated_failure
        FROM states LEFT JOIN folders USING (folder) ORDER BY file_id, states.election_year
        """,
        files=files,
        documents=documents.select(
            [
                "file_id",
                "first_page",
                "election_year",
                "status",
                "needs_review",
                "buy_id",
                *PLACE_NAMES,
            ]
        ),
    )
