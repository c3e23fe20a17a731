"""Applies the counting rules to tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.buys import Buy, find_buys
from deepform_dagster.ledger.entries import COLUMNS, LONGEST_FLIGHT_DAYS, Entry, read_entries
from deepform_dagster.ledger.files import query
from deepform_dagster.ledger.spending import CHARGES, charges_of, spend, weekly_lines
from deepform_dagster.schema.ledger import BUYS, VERDICT_COLUMNS
from deepform_dagster.schema.table import Column, Row, Table

_VERDICTS = Table("verdicts", "", (Column("row", "integer", ""), *VERDICT_COLUMNS))
_BUYS_PER_BATCH = 10_000
_CONTENT_ORDER = ("period_start", "invoice_num", "kind", "sha256", "first_page", "file_id")


class Counted(NamedTuple):
    """Sponsors are given only by `sponsor_id`."""

    buys: pa.Table
    spending: pa.Table
    verdicts: pa.Table
    """VERDICT_COLUMNS, in the documents' order."""


def count_buys(documents: pa.Table, line_items: Iterable[pa.Table]) -> Counted:
    """The documents have their files' columns and `sponsor_id`, as in RELEASED_DOCUMENTS.

    The line items come in one or more parts, each of whole files.
    """
    documents = documents.append_column("row", pa.array(np.arange(len(documents))))
    lines = pa.concat_tables(weekly_lines(documents, part) for part in line_items)
    buys, charges, verdicts = _count(_entries(documents, lines))
    verdicts = verdicts.take(pc.index_in(documents["row"], verdicts["row"].combine_chunks()))
    reasons = pc.coalesce(verdicts["count_reason"], _why_not_a_purchase(documents))
    verdicts = verdicts.drop(["row", "count_reason"]).append_column("count_reason", reasons)
    return Counted(buys, spend(buys, charges, lines), verdicts)


def _entries(documents: pa.Table, lines: pa.Table) -> list[Entry]:
    start = pc.coalesce(documents["billing_from"], documents["flight_from"])
    tables = documents, _facts(documents, lines)
    columns = {name: table[name] for table in tables for name in table.column_names}
    table = pa.table({name: columns[name] for name in COLUMNS} | {"period_start": start})
    return list(read_entries(table.sort_by([(name, "ascending") for name in _CONTENT_ORDER])))


def _facts(documents: pa.Table, lines: pa.Table) -> pa.Table:
    return query(
        f"""
        SELECT count(*) OVER (PARTITION BY any_value(file_id)) > 1 AS is_bundled,
            count(amount) > 0 AS has_lines,
            if(bool_and(coalesce(date_to - date_from <= {LONGEST_FLIGHT_DAYS}, false)),
                sum(amount), NULL) AS lines_amount
        FROM documents LEFT JOIN lines USING (row) GROUP BY row ORDER BY row
        """,
        documents=documents.select(["row", "file_id"]),
        lines=lines,
    )


def _count(entries: Sequence[Entry]) -> tuple[pa.Table, pa.Table, pa.Table]:
    """In batches, because rows take many times the memory of Arrow tables."""
    buys, charges, verdicts = ([table.from_rows([])] for table in (BUYS, CHARGES, _VERDICTS))
    found = find_buys(entries)
    while batch := list(islice(found, _BUYS_PER_BATCH)):
        buys.append(BUYS.from_rows(buy.row for buy in batch))
        charges.append(CHARGES.from_rows(row for buy in batch for row in charges_of(buy)))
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


def _why_not_a_purchase(documents: pa.Table) -> pa.ChunkedArray:
    is_error = pc.equal(documents["status"], "error").fill_null(False)
    is_disclosure = pc.equal(documents["kind"], "disclosure").fill_null(False)
    other = "not an order or a bill, like a makegood offer or a payment record"
    return pc.if_else(
        is_error,
        "the file could not be read",
        pc.if_else(is_disclosure, "a disclosure form is not a purchase", other),
    )
