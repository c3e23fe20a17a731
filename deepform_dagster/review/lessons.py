"""Finds the doubted documents that would teach the model the most.

Three reviewed documents teach a layout, so the layout that most doubted documents share comes
first, with as many of its largest as it still lacks.
"""

import duckdb
import pyarrow as pa

from deepform_dagster.pipeline.corrections.record import in_force, rows_where

LESSONS_PER_LAYOUT = 3
AT_STAKE = "abs(coalesce(gross_amount, net_amount, 0)) AS at_stake"

_LESSONS = f"""
    CREATE OR REPLACE TABLE lessons AS
    WITH known AS (
        SELECT DISTINCT sha256, first_page, layout, at_stake, needs_review,
            vouched.sha256 IS NOT NULL AS is_reviewed
        FROM documents LEFT JOIN vouched USING (sha256, first_page) WHERE layout IS NOT NULL
    ), layouts AS (
        SELECT layout, count(*) FILTER (is_reviewed) AS reviewed,
            count(*) FILTER (needs_review) AS doubted
        FROM known GROUP BY layout HAVING doubted > 1 AND reviewed < {LESSONS_PER_LAYOUT}
    )
    SELECT sha256, first_page, doubted - 1 AS peers
    FROM known JOIN layouts USING (layout) WHERE needs_review AND NOT is_reviewed
    QUALIFY reviewed + row_number() OVER (
        PARTITION BY layout ORDER BY at_stake DESC, sha256, first_page
    ) <= {LESSONS_PER_LAYOUT}
"""


def rank_lessons(database: duckdb.DuckDBPyConnection, record: pa.Table) -> None:
    """Creates the table `lessons` from the database's `documents`, which have `AT_STAKE`."""
    vouched = rows_where(in_force(record), "action", ["correct", "confirm", "accept"])
    database.register("vouched", vouched.group_by(["sha256", "first_page"]).aggregate([]))
    database.execute(_LESSONS)
