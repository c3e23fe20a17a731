"""Spreads each amount that counts over broadcast weeks, to the cent."""

from collections.abc import Iterator

import pyarrow as pa

from deepform_dagster.ledger.buys import Buy
from deepform_dagster.ledger.entries import Entry, span
from deepform_dagster.ledger.files import query
from deepform_dagster.ledger.numbers import invoice_key
from deepform_dagster.schema.table import Column, Row, Table

_QUARTER_DAYS = (91, 98)

CHARGES = Table(
    "charges",
    "One row per document that counts.",
    (
        Column("row", "integer", "The document's position in `documents`."),
        Column("weeks_row", "integer", "The document whose line items give its weeks, if any."),
        Column("is_scaled", "boolean", "Those line items do not add up to the amount."),
        Column("buy_id", "text", "Its buy."),
        Column("measure", "text", "`ordered` or `invoiced`."),
        Column("amount", "money", "What it adds to that total."),
        Column("date_from", "date", "First day to prorate over, failing line items."),
        Column("date_to", "date", "Last day to prorate over."),
        Column("needs_review", "boolean", "The amount rests on a value that needs review."),
    ),
)


def weekly_lines(documents: pa.Table, line_items: pa.Table) -> pa.Table:
    """Each document's line items, added up by the week or the span of days that they give."""
    return query(
        """
        WITH lines AS (
            SELECT file_id, first_page, amount,
                least(date_from, date_to) AS first_day, greatest(date_from, date_to) AS last_day,
                date_trunc('week', first_day)::DATE AS monday,
                last_day - monday < 7 AS is_one_week
            FROM line_items WHERE amount != 0
        )
        SELECT row, sum(amount) AS amount,
            if(is_one_week, monday, first_day) AS date_from,
            if(is_one_week, monday, last_day) AS date_to
        FROM lines JOIN documents USING (file_id, first_page) GROUP BY ALL
        """,
        documents=documents.select(["file_id", "first_page", "row"]),
        line_items=line_items.select(["file_id", "first_page", "date_from", "date_to", "amount"]),
    )


def charges_of(buy: Buy) -> Iterator[Row]:
    for measure, tally in buy.tallies.items():
        in_doubt = tally.in_doubt
        for entry, amount in tally.amounts.items():
            dated = entry if entry.lines_add_up or entry.period else _credited(entry, buy)
            period = dated.period or span(other.flight for other in buy.entries)
            yield {
                "row": entry.row,
                "weeks_row": dated.row if _lines_give_weeks(dated) else None,
                "is_scaled": not entry.lines_add_up,
                "buy_id": buy.row["buy_id"],
                "measure": measure,
                "amount": amount,
                "date_from": period and period[0],
                "date_to": period and period[1],
                "needs_review": entry in in_doubt,
            }


def _credited(entry: Entry, buy: Buy) -> Entry:
    """A credit memo prints no dates. Its weeks are those of the invoice that it names."""
    number = invoice_key(entry.invoice_num)
    invoices = (bill for bill, amount in buy.tallies["invoiced"].amounts.items() if amount > 0)
    return next((bill for bill in invoices if invoice_key(bill.invoice_num) == number), entry)


def _lines_give_weeks(entry: Entry) -> bool:
    """Most of the lines say more than the flight does. So do a few, if it is a placeholder."""
    if not (entry.lines_amount and entry.gross_amount):
        return False
    share = abs(entry.lines_amount / entry.gross_amount)
    is_quarter = entry.period and (entry.period[1] - entry.period[0]).days + 1 in _QUARTER_DAYS
    return (0.1 if is_quarter else 0.7) <= share <= 1.3


def spend(buys: pa.Table, charges: pa.Table, lines: pa.Table) -> pa.Table:
    """SPENDING's amounts. Shares are differences of rounded running totals, so none is lost."""
    return query(
        """
        WITH spans AS (
            SELECT row, date_from, date_to, (amount * 100)::HUGEINT AS cents, true AS is_estimate
            FROM charges WHERE weeks_row IS NULL
            UNION ALL
            SELECT row, date_from, date_to,
                total * through // whole - total * (through - part) // whole,
                is_scaled OR date_from < date_to
            FROM (
                SELECT charges.row, lines.date_from, lines.date_to, is_scaled,
                    (charges.amount * 100)::HUGEINT AS total,
                    (lines.amount * 100)::HUGEINT AS part,
                    sum(part) OVER (PARTITION BY charges.row) AS whole,
                    sum(part) OVER (
                        PARTITION BY charges.row ORDER BY lines.date_from, lines.date_to
                    ) AS through
                FROM charges JOIN lines ON lines.row = weeks_row
            )
        ), weeks AS (
            SELECT *, date_to - date_from + 1 AS days, unnest(coalesce(
                generate_series(date_trunc('week', date_from), date_to, INTERVAL 7 DAY), [NULL]
            ))::DATE AS week
            FROM spans
        ), shares AS (
            SELECT row, week, is_estimate, 0.01 * if(week IS NULL, cents,
                cents * least(week + 7 - date_from, days) // days
                - cents * greatest(week - date_from, 0) // days
            )::DECIMAL(20, 0) AS share
            FROM weeks
        )
        SELECT election_year, sponsor_id, station, facility_id, week, min(market) AS market,
            bool_or(is_estimate) AS is_estimate,
        """
        + ",".join(
            f"coalesce(sum(share) FILTER (measure = '{measure}' AND {condition}), 0) "
            f"AS {measure}{part}_amount"
            for measure in ("ordered", "invoiced")
            for part, condition in _PARTS.items()
        )
        + """
        FROM shares JOIN charges USING (row) JOIN buys USING (buy_id) WHERE share != 0
        GROUP BY ALL ORDER BY sponsor_id, station, facility_id, week, election_year
        """,
        buys=buys.select(
            ["buy_id", "election_year", "sponsor_id", "station", "facility_id", "market"]
        ),
        charges=charges,
        lines=lines,
    )


_PARTS = {"": "true", "_estimated": "shares.is_estimate", "_needs_review": "needs_review"}
