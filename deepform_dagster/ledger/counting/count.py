"""Applies the counting rules to tables: Arrow in, buys in Python, Arrow out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.arrow import query, with_columns
from deepform_dagster.ledger.counting.amounts import ALWAYS
from deepform_dagster.ledger.counting.buys import Buy, find_buys
from deepform_dagster.ledger.counting.changes import changes_of
from deepform_dagster.ledger.counting.entries import COLUMNS, Entry, entries_in
from deepform_dagster.ledger.counting.ids import BuyIds
from deepform_dagster.ledger.counting.outlets import Outlets
from deepform_dagster.ledger.counting.schedules import Schedules
from deepform_dagster.ledger.files import election_of
from deepform_dagster.schema.counting import Reason
from deepform_dagster.schema.kinds import BILLS, FORMS, ORDERS
from deepform_dagster.schema.ledger import BUYS
from deepform_dagster.schema.table import ARROW_TYPES, ColumnType

_BUYS_PER_BATCH = 10_000
_CONTENT_ORDER = ("period_start", "invoice_num", "kind", "sha256", "first_page", "file_id")
_BUYS = pa.schema([*BUYS.arrow, ("place_row", pa.int64()), ("url_row", pa.int64())])
_Rows = Iterator[tuple[Any, ...]]


def _schema(**columns: ColumnType) -> pa.Schema:
    return pa.schema({"buy": pa.int64()} | {n: ARROW_TYPES[type] for n, type in columns.items()})


_VERDICTS = _schema(row="integer", counts_as="text", counted_amount="money", reason="text")
_CHARGES = _schema(
    first_day="date",
    last_day="date",
    cents="integer",
    outlet="integer",
    is_estimate="boolean",
    measure="text",
    is_counted="boolean",
    needs_review="boolean",
)
_CHANGES = _schema(
    step="integer",
    changed_on="date",
    change="text",
    amount_before="money",
    amount_after="money",
    row="integer",
)
_OPEN_DAYS = _schema(
    row="integer",
    amount_basis="text",
    outlet="integer",
    is_whole="boolean",
    sign="integer",
    open_from="date",
    open_to="date",
)


class Counted(NamedTuple):
    """In each table, `buy` is a position in `buys` and `row` one in the documents."""

    buys: pa.Table
    verdicts: pa.Table
    """Each document's part in its buy."""
    charges: pa.Table
    """The slots of each total. Those that `is_counted` add up to `amount`."""
    changes: pa.Table
    open_days: pa.Table
    """The days, and for a split buy the outlets, on which a document's lines count."""


def count_buys(documents: pa.Table, lines: pa.Table, outlets: Outlets, ids: BuyIds) -> Counted:
    """Counts documents that have their files' columns, `sponsor_id`, `licensee` and `row`."""
    lines = query(
        "SELECT lines.*, outlet FROM lines LEFT JOIN printed USING (row, station)",
        lines=lines,
        printed=outlets.printed,
    )
    schedules = Schedules(lines, outlets.table["station"].to_pylist())
    found = enumerate(find_buys(_entries(documents, lines), schedules, ids))
    makers: dict[pa.Schema, Callable[[Buy], _Rows]] = {
        _VERDICTS: _verdicts,
        _CHARGES: _charges,
        _CHANGES: partial(_changes, schedules),
        _OPEN_DAYS: _open_days,
    }
    parts = [[schema.empty_table() for schema in (_BUYS, *makers)]]
    # In batches, because rows take many times the memory of Arrow tables.
    while batch := list(islice(found, _BUYS_PER_BATCH)):
        buys = pa.Table.from_pylist([buy.row for _, buy in batch], _BUYS)
        parts.append([buys, *(_table(schema, rows, batch) for schema, rows in makers.items())])
    return Counted(*map(pa.concat_tables, zip(*parts, strict=True)))


def verdicts_of(documents: pa.Table, counted: Counted) -> pa.Table:
    """Gives VERDICT_COLUMNS in the documents' order."""
    rows = pc.index_in(documents["row"], counted.verdicts["row"].combine_chunks())
    verdicts = counted.verdicts.take(rows)
    buys = counted.buys.select(["buy_id", "election_year"]).take(verdicts["buy"])
    reasons = pa.scalar(Reason.NO_PURCHASE.value)
    for applies, reason in (
        (pc.is_in(documents["kind"], pa.array(ORDERS + BILLS)), Reason.NO_AIRTIME),
        (pc.is_in(documents["kind"], pa.array(FORMS)), Reason.DISCLOSURE),
        (pc.equal(documents["status"], "error").fill_null(False), Reason.UNREADABLE),
    ):
        reasons = pc.if_else(applies, reason.value, reasons)
    return with_columns(
        verdicts.select(["counts_as", "counted_amount"]),
        buy_id=buys["buy_id"],
        buy_election_year=buys["election_year"],
        count_reason=pc.coalesce(verdicts["reason"], reasons),
    )


def _table(
    schema: pa.Schema, rows_of: Callable[[Buy], _Rows], buys: Sequence[tuple[int, Buy]]
) -> pa.Table:
    rows = [(number, *row) for number, buy in buys for row in rows_of(buy)]
    return pa.table(list(zip(*rows, strict=True)), schema) if rows else schema.empty_table()


def _entries(documents: pa.Table, lines: pa.Table) -> list[Entry]:
    facts = query(
        f"""
        WITH schedules AS (
            SELECT row, (sum(cents) * 0.01)::DECIMAL(18, 2) AS lines_amount,
                bool_or(has_spots) OR bool_and(is_timed) AS has_spots,
                min(outlet) < max(outlet) AS has_stations,
                {election_of("max(last_day) - 31")}::TEXT AS lines_year
            FROM lines GROUP BY row
        )
        SELECT count(*) OVER (PARTITION BY file_id) > 1 AS is_bundled,
            coalesce(billing_from, flight_from) AS period_start,
            -- The releases' years were settled before any line was read.
            coalesce(dated_year, if(
                lines_year IN (SELECT election_year FROM documents), lines_year, NULL
            )) AS dated_year,
            lines_amount, lines_amount NOT NULL AS has_lines, has_spots, has_stations,
            gross_amount IS NULL AND coalesce(lines_amount != 0, false)
                AND lines_amount IS DISTINCT FROM net_amount
                AND is_scanned IS NOT true AND has_missing_pages IS NOT true AS is_summed,
            gross_amount IS NULL AND NOT is_summed AND coalesce(net_amount != 0, false)
                AS is_net_only,
            CASE WHEN is_net_only THEN net_amount WHEN is_summed THEN lines_amount
                ELSE gross_amount END AS total
        FROM documents LEFT JOIN schedules USING (row) ORDER BY row
        """,
        documents=documents,
        lines=lines,
    )
    table = with_columns(documents, facts).select([*COLUMNS, "period_start"])
    return list(entries_in(table.sort_by([(name, "ascending") for name in _CONTENT_ORDER])))


def _verdicts(buy: Buy) -> _Rows:
    for entry in buy.entries:
        measure = "invoiced" if entry.kind in BILLS else "ordered"
        tally = buy.tallies[measure]
        amount = tally.amounts.get(entry)
        reason = tally.why(entry) if entry in tally.reasons else None
        yield entry.row, None if amount is None else measure, amount, reason


def _charges(buy: Buy) -> _Rows:
    airtime = buy.airtime
    for entry in airtime.amounts:
        needs_review = entry in buy.in_doubt
        if entry is airtime.order:
            labels = "ordered", airtime.unbilled is None, needs_review
            yield from ((*slot, "unbilled", True, needs_review) for slot in airtime.unbilled or ())
        else:
            labels = "invoiced", True, needs_review
        yield from (slot + labels for slot in airtime.slots(entry))


def _changes(schedules: Schedules, buy: Buy) -> _Rows:
    return ((step, *change) for step, change in enumerate(changes_of(buy, schedules), start=1))


def _open_days(buy: Buy) -> _Rows:
    airtime = buy.airtime
    for entry, amount in airtime.amounts.items():
        is_order = entry is airtime.order
        if not amount or (is_order and not airtime.rest):
            continue
        basis = "ordered" if is_order else "invoiced"
        sign = -1 if amount < 0 < (entry.lines_amount or 0) else 1  # a credit's, printed unsigned
        outlets = {slot.outlet for slot in airtime.slots(entry)} if airtime.split else {None}
        if entry.has_stations:
            outlets.add(None)  # for its lines that name no station
        elif len(outlets) > 1:
            outlets = {None}
        for outlet in outlets:
            for days in airtime.open_days(outlet) if is_order else [ALWAYS]:
                yield entry.row, basis, outlet, not entry.has_stations, sign, *days
