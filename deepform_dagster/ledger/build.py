"""Documents and line items in; the same with their verdicts, buys and spending out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.buys import Buy, find_buys
from deepform_dagster.ledger.entries import Entry, read_entries, span
from deepform_dagster.ledger.files import (
    conformed,
    describe_files,
    query,
    rows_for,
    with_years_of_buys,
)
from deepform_dagster.ledger.spending import CHARGES, line_facts, spend, weekly_lines
from deepform_dagster.schema.documents import LINE_ITEMS
from deepform_dagster.schema.ledger import BUYS, RELEASED_DOCUMENTS, SPENDING, VERDICT_COLUMNS
from deepform_dagster.schema.table import Column, Row, Table
from deepform_dagster.values import comparable

_VERDICTS = Table("verdicts", "", (Column("row", "integer", ""), *VERDICT_COLUMNS))
_BUYS_PER_BATCH = 10_000
_BUY_ORDER = ("station", "contract_num", "buy_id")
_CONTENT_ORDER = ("period_start", "invoice_num", "kind", "sha256", "first_page", "file_id")


@dataclass(frozen=True)
class Ledger:
    files: pa.Table
    documents: pa.Table
    line_items: pa.Table
    buys: pa.Table
    spending: pa.Table

    @property
    def years(self) -> list[str]:
        return sorted(pc.unique(self.files["election_year"]).to_pylist())

    def of_year(self, year: str) -> "Ledger":
        """A document goes with its file's year, and a buy with that of the document that counts."""
        files, documents, buys, spending = (
            _where(table, pc.equal(table["election_year"], year))
            for table in (self.files, self.documents, self.buys, self.spending)
        )
        is_of_year = pc.is_in(self.line_items["file_id"], files["file_id"].combine_chunks())
        return Ledger(files, documents, _where(self.line_items, is_of_year), buys, spending)


def _where(table: pa.Table, mask: pa.ChunkedArray) -> pa.Table:
    return table if pc.all(mask).as_py() else table.filter(mask)


def build_ledger(
    documents: pa.Table, line_items: pa.Table, listing: pa.Table, sponsors: pa.Table
) -> Ledger:
    """`listing` has a row per file, with `file_id`; `sponsors` comes from `link_sponsors`."""
    files = describe_files(documents, listing)
    listed = rows_for(documents["file_id"], files)
    documents = conformed(documents, RELEASED_DOCUMENTS, **_columns(listed.drop(["file_id"])))
    documents = _with_sponsors(documents, sponsors)
    numbered = documents.append_column("row", pa.array(np.arange(len(documents))))
    lines = weekly_lines(numbered, line_items)
    buys, charges, verdicts = _count(_entries(numbered, lines))
    verdicts = verdicts.take(pc.index_in(numbered["row"], verdicts["row"].combine_chunks()))
    reasons = pc.coalesce(verdicts["count_reason"], _why_not_a_purchase(documents))
    documents = conformed(
        documents, RELEASED_DOCUMENTS, **_columns(verdicts) | {"count_reason": reasons}
    )
    files = with_years_of_buys(files, documents)
    years = rows_for(documents["file_id"], files.select(["file_id", "election_year"]))
    return Ledger(
        files,
        conformed(documents, RELEASED_DOCUMENTS, election_year=years["election_year"]),
        conformed(line_items, LINE_ITEMS),
        _named(buys, BUYS, sponsors).sort_by([(name, "ascending") for name in _BUY_ORDER]),
        _named(spend(buys, charges, lines), SPENDING, sponsors),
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


def _entries(documents: pa.Table, lines: pa.Table) -> list[Entry]:
    start = pc.coalesce(documents["billing_from"], documents["flight_from"])
    columns = _columns(documents) | _columns(line_facts(documents, lines))
    table = pa.table({name: columns[name] for name in Entry.__slots__} | {"period_start": start})
    return list(read_entries(table.sort_by([(name, "ascending") for name in _CONTENT_ORDER])))


def _count(entries: Sequence[Entry]) -> tuple[pa.Table, pa.Table, pa.Table]:
    """In batches, because rows take many times the memory of Arrow tables."""
    buys, charges, verdicts = ([table.from_rows([])] for table in (BUYS, CHARGES, _VERDICTS))
    found = find_buys(entries)
    while batch := list(islice(found, _BUYS_PER_BATCH)):
        buys.append(BUYS.from_rows(buy.row for buy in batch))
        charges.append(CHARGES.from_rows(row for buy in batch for row in _charges(buy)))
        verdicts.append(_VERDICTS.from_rows(row for buy in batch for row in _verdicts(buy)))
    return pa.concat_tables(buys), pa.concat_tables(charges), pa.concat_tables(verdicts)


def _verdicts(buy: Buy) -> Iterator[Row]:
    for entry in buy.entries:
        row = {
            "row": entry.row,
            "buy_id": buy.row["buy_id"],
            "buy_election_year": buy.row["election_year"],
        }
        for measure, tally in buy.tallies.items():
            if entry in tally.reasons:
                row["count_reason"] = tally.reasons[entry]
            if entry in tally.amounts:
                row |= {"counts_as": measure, "counted_amount": tally.amounts[entry]}
        yield row


def _charges(buy: Buy) -> Iterator[Row]:
    for measure, tally in buy.tallies.items():
        for entry, amount in tally.amounts.items():
            dated = entry if entry.lines_add_up or entry.period else _credited(entry, buy)
            period = dated.period or span([other.flight for other in buy.entries])
            yield {
                "row": entry.row,
                "weeks_row": dated.row if dated.lines_add_up and dated.gross_amount else None,
                "buy_id": buy.row["buy_id"],
                "measure": measure,
                "amount": amount,
                "date_from": period and period[0],
                "date_to": period and period[1],
                "needs_review": buy.needs_review(measure, entry),
            }


def _credited(entry: Entry, buy: Buy) -> Entry:
    """A credit memo prints no dates. Its weeks are those of the invoice that it names."""
    number = comparable(entry.invoice_num)
    invoices = (bill for bill, amount in buy.tallies["invoiced"].amounts.items() if amount > 0)
    return next((bill for bill in invoices if comparable(bill.invoice_num) == number), entry)


def _why_not_a_purchase(documents: pa.Table) -> pa.ChunkedArray:
    is_error = pc.equal(documents["status"], "error").fill_null(False)
    is_disclosure = pc.equal(documents["kind"], "disclosure").fill_null(False)
    other = "not an order or a bill, like a makegood offer or a payment record"
    return pc.if_else(
        is_error,
        "the file could not be read",
        pc.if_else(is_disclosure, "a disclosure form is not a purchase", other),
    )
