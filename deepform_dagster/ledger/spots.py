"""Picks the line items that count toward `amount`, a part at a time."""

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.arrow import conformed, numbered, query, with_columns
from deepform_dagster.ledger.counting.outlets import Outlets
from deepform_dagster.schema.ledger import PLACE_NAMES, SPOTS
from deepform_dagster.schema.sponsors import SIDES

_WHERE = ["station", *PLACE_NAMES]
_OF_BUY = ["buy_id", "sponsor_id", "sponsor", *SIDES.names, "needs_review", "election_year"]


def spot_rules(
    open_days: pa.Table, buys: pa.Table, documents: pa.Table, outlets: Outlets
) -> pa.Table:
    """Says which lines of which documents count, and gives them their buy and place.

    A rule holds for a run of days, and for lines with one `line_station` unless it `is_whole`.
    """
    rules = with_columns(
        open_days,
        buys.select([*_OF_BUY, *_WHERE]).take(open_days["buy"]),
        documents.select(["file_id", "first_page", "lines_add_up"]).take(open_days["row"]),
    )
    where = (f"if(rules.outlet IS NULL, rules.{n}, outlets.{n}) AS {n}" for n in _WHERE)
    return query(
        f"""
        SELECT rules.* EXCLUDE (buy, row, outlet) REPLACE ({", ".join(where)}),
            printed.station AS line_station
        FROM rules LEFT JOIN outlets ON outlets.outlet = rules.outlet
        LEFT JOIN printed
            ON printed.row = rules.row AND printed.outlet = if(is_whole, NULL, rules.outlet)
        ORDER BY file_id, first_page, line_station, open_from, open_to
        """,
        rules=rules,
        outlets=outlets.table,
        printed=outlets.printed,
    )


def spots_of(line_items: pa.Table, rules: pa.Table) -> pa.Table:
    """Gives SPOTS for some line items, in their order."""
    rules = rules.filter(pc.is_in(rules["file_id"], pc.unique(line_items["file_id"])))
    lines = ["file_id", "first_page", "station", "date_from", "date_to", "rate", "length_seconds"]
    found = query(
        """
        SELECT lines.row AS line, min(rules.row) AS rule,
            any_value(try_cast(rate * 30 / nullif(length_seconds, 0) AS DECIMAL(18, 2))) AS per_30s
        FROM lines JOIN rules USING (file_id, first_page)
        WHERE (is_whole OR line_station IS NOT DISTINCT FROM nullif(trim(lines.station), ''))
            AND coalesce(
                least(date_from, date_to) <= open_to AND greatest(date_from, date_to) >= open_from,
                true
            )
        GROUP BY line ORDER BY line
        """,
        lines=numbered(line_items.select(lines)),
        rules=numbered(rules),
    )
    spots = with_columns(line_items.take(found["line"]), rules.take(found["rule"]))
    amounts = pc.if_else(pc.less(spots["sign"], 0), pc.negate(spots["amount"]), spots["amount"])
    return conformed(spots, SPOTS, amount=amounts, rate_per_30s=found["per_30s"])
