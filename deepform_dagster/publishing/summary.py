"""The figures that describe a release as a whole."""

from typing import NamedTuple

import pyarrow.compute as pc

from deepform_dagster.ledger.build import Ledger
from deepform_dagster.ledger.files import query

FCC_NOTICE = "This product uses the FCC Data API but is not endorsed or certified by the FCC."


class Coverage(NamedTuple):
    """Counts of files. Those listed were read, have failed or are yet to be read."""

    listed: int
    read: int
    failed: int
    awaiting_review: int
    withdrawn: int

    @property
    def unread(self) -> int:
        return self.listed - self.read - self.failed


def coverage_of(ledger: Ledger) -> Coverage:
    counts = query(
        """
        SELECT count(*) AS listed,
            count(*) FILTER (is_read) AS read,
            count(*) FILTER (NOT is_read) AS failed,
            count(*) FILTER (is_read AND needs_review) AS awaiting_review,
            count(*) FILTER (is_withdrawn) AS withdrawn
        FROM files LEFT JOIN (
            SELECT file_id, bool_or(status IS DISTINCT FROM 'error') AS is_read,
                bool_or(needs_review) AS needs_review
            FROM documents GROUP BY file_id
        ) USING (file_id)
        """,
        files=ledger.files,
        documents=ledger.documents.select(["file_id", "status", "needs_review"]),
    )
    return Coverage(**counts.to_pylist()[0])


def model_versions(ledger: Ledger) -> list[str]:
    return sorted(pc.unique(ledger.documents["model_version"].drop_null()).to_pylist())
