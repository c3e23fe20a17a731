"""Documents and line items in; documents with their verdicts, buys and spending out."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.count import count_buys
from deepform_dagster.ledger.files import (
    conformed,
    describe_files,
    query,
    rows_for,
    with_years_of_buys,
)
from deepform_dagster.schema.ledger import BUYS, RELEASED_DOCUMENTS, SPENDING
from deepform_dagster.schema.table import Table

_BUY_ORDER = ("station", "contract_num", "buy_id")


@dataclass(frozen=True)
class Ledger:
    files: pa.Table
    documents: pa.Table
    buys: pa.Table
    spending: pa.Table

    @property
    def years(self) -> list[str]:
        return sorted(pc.unique(self.files["election_year"]).to_pylist())

    def of_year(self, year: str) -> "Ledger":
        """A document goes with its file's year, and a buy with that of the document that counts."""
        tables = self.files, self.documents, self.buys, self.spending
        return Ledger(*(_where(table, pc.equal(table["election_year"], year)) for table in tables))


def _where(table: pa.Table, mask: pa.ChunkedArray) -> pa.Table:
    return table if pc.all(mask).as_py() else table.filter(mask)


def build_ledger(
    documents: pa.Table,
    line_items: pa.Table | Iterable[pa.Table],
    listing: pa.Table,
    sponsors: pa.Table,
) -> Ledger:
    """`listing` has a row per file, with `file_id`; `sponsors` comes from `link_sponsors`.

    Line items can come in parts, if no document's are split between two.
    """
    parts = [line_items] if isinstance(line_items, pa.Table) else line_items
    files = describe_files(documents, listing)
    listed = rows_for(documents["file_id"], files)
    documents = conformed(documents, RELEASED_DOCUMENTS, **_columns(listed.drop(["file_id"])))
    documents = _with_sponsors(documents, sponsors)
    buys, spending, verdicts = count_buys(documents, parts)
    documents = conformed(documents, RELEASED_DOCUMENTS, **_columns(verdicts))
    files = with_years_of_buys(files, documents)
    years = rows_for(documents["file_id"], files.select(["file_id", "election_year"]))
    return Ledger(
        files,
        conformed(documents, RELEASED_DOCUMENTS, election_year=years["election_year"]),
        _named(buys, BUYS, sponsors).sort_by([(name, "ascending") for name in _BUY_ORDER]),
        _named(spending, SPENDING, sponsors),
    )


def _columns(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    return dict(zip(table.column_names, table.columns, strict=True))


def _with_sponsors(documents: pa.Table, sponsors: pa.Table) -> pa.Table:
    """A spelling that the FCC folder's name completed has a row of its own in `sponsors`."""
    ids = query(
        """
        SELECT coalesce(completed.sponsor_id, plain.sponsor_id) AS sponsor_id
        FROM documents
        LEFT JOIN sponsors completed ON completed.buyer = documents.buyer
            AND completed.advertiser IS NOT DISTINCT FROM documents.advertiser
        LEFT JOIN (FROM sponsors WHERE buyer IS NULL) plain
            ON plain.advertiser = documents.advertiser
        ORDER BY row
        """,
        documents=documents.select(["advertiser", "buyer"]).append_column(
            "row", pa.array(np.arange(len(documents)))
        ),
        sponsors=sponsors,
    )
    return _named(
        conformed(documents, RELEASED_DOCUMENTS, **_columns(ids)), RELEASED_DOCUMENTS, sponsors
    )


def _named(table: pa.Table, declared: Table, sponsors: pa.Table) -> pa.Table:
    """Fills in what follows from `sponsor_id`."""
    found = sponsors.select(["sponsor", "fec_committee_id", "fec_candidate_id"]).take(
        pc.index_in(table["sponsor_id"].cast(pa.string()), sponsors["sponsor_id"].combine_chunks())
    )
    return conformed(table, declared, **_columns(found))
