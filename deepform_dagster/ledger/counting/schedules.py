"""When and where a document's dollars air, from its line items or else from its dates."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from deepform_dagster.ledger.arrow import query
from deepform_dagster.ledger.counting.entries import (
    LONGEST_FLIGHT_DAYS,
    Entry,
    Period,
    call_signs,
    station_code,
)
from deepform_dagster.schema.kinds import ORDERS

_QUARTER_DAYS = (91, 98)
_AIRTIME = r"\b(spots?|air ?time|advertising|commercials?|broadcast|news|radio|tv|political)\b"
_EPOCH = date(1970, 1, 1).toordinal()

Days = tuple[int, int]
"""A first and a last day, counted from 1970 as Arrow counts them."""


class Slot(NamedTuple):
    """Dollars that air evenly over some days at one station."""

    first: int | None
    last: int | None
    cents: int
    outlet: int | None
    """A row of the outlets' table. None stands for the buy's own station."""
    is_estimate: bool


def day_numbers(period: Period) -> Days:
    return period[0].toordinal() - _EPOCH, period[1].toordinal() - _EPOCH


def cents_of(amount: Decimal) -> int:
    return int(amount * 100)


def add_up_lines(documents: pa.Table, line_items: pa.Table) -> pa.Table:
    """Adds up each document's line items by printed station and days, to fit in memory.

    An order's keep their exact days, because an invoice may cover part of a week.
    """
    return query(
        f"""
        WITH lines AS (
            SELECT row, nullif(trim(station), '') AS station, amount, kind,
                CASE WHEN length_seconds IS NOT NULL THEN true
                    ELSE regexp_matches(coalesce(program, ''), '{_AIRTIME}', 'i')
                END AS is_spot, air_time IS NOT NULL AS is_timed,
                abs(coalesce(date_to - date_from, 0)) <= {LONGEST_FLIGHT_DAYS} AS is_dated,
                if(is_dated, least(date_from, date_to), NULL) AS first_day,
                if(is_dated, greatest(date_from, date_to), NULL) AS last_day,
                date_trunc('week', first_day)::DATE AS monday
            FROM line_items JOIN documents USING (file_id, first_page) WHERE amount != 0
        )
        SELECT row, station, (sum(amount) * 100)::BIGINT AS cents, bool_or(is_spot) AS has_spots,
            bool_and(is_timed) AS is_timed, min(first_day) AS first_day, max(last_day) AS last_day
        FROM lines GROUP BY row, station, if(
            kind NOT IN {ORDERS} AND last_day - monday < 7, (monday, monday), (first_day, last_day)
        ) HAVING cents != 0
        """,
        documents=documents.select(["file_id", "first_page", "kind", "row"]),
        line_items=line_items,
    )


class Schedules:
    """Every document's added-up line items, held as arrays until a document counts."""

    def __init__(self, lines: pa.Table, outlet_names: Sequence[str]) -> None:
        """`lines` has `outlet`, which is a position in `outlet_names`."""
        order = ["row", "first_day", "last_day", "outlet"]
        lines = lines.sort_by([(name, "ascending") for name in order])
        self.outlet_names = outlet_names
        self._starts = [0, *np.bincount(lines["row"].to_numpy()).cumsum().tolist()]
        days = [lines[name].cast(pa.int32()) for name in ("first_day", "last_day")]
        columns = *days, lines["cents"], lines["outlet"]
        self._lines = np.column_stack([each.fill_null(0).to_numpy() for each in columns])

    def lines(self, entry: Entry) -> list[Slot]:
        if not entry.has_lines:
            return []
        rows = self._lines[self._starts[entry.row] : self._starts[entry.row + 1]].tolist()
        return [
            Slot(first or None, last or None, cents, outlet or None, False)
            for first, last, cents, outlet in rows
        ]

    def outlet_weights(self, entry: Entry, split: Entry) -> dict[int, int]:
        """Gives the cents of each station of `split` that the entry names, or else of all."""
        weights: Counter[int] = Counter()
        for line in self.lines(entry if entry.has_stations else split):
            if line.outlet:
                weights[line.outlet] += abs(line.cents)
        if entry.has_stations:
            return weights
        names = self.outlet_names
        printed = {names[line.outlet] for line in self.lines(entry) if line.outlet}
        printed = printed or set(station_code(entry.station).split("+"))
        named = [outlet for outlet in weights if names[outlet] in printed] or [
            outlet for outlet in weights if call_signs(names[outlet]) & call_signs(entry.station)
        ]
        return {outlet: weights[outlet] for outlet in named or weights}

    def slots(self, entry: Entry, amount: Decimal, period: Period | None) -> list[Slot]:
        """Spreads the amount as the entry's lines do, and over the period where they can't."""
        first, last = day_numbers(period) if period else (None, None)
        gives_days = lines_give_days(entry)
        if not (gives_days or (entry.has_stations and entry.lines_amount)):
            return [Slot(first, last, cents_of(amount), None, True)]
        lines = [
            line if gives_days and line.first else Slot(first, last, line.cents, line.outlet, True)
            for line in self.lines(entry)
        ]
        return scaled(
            lines, cents_of(amount), is_estimate=abs(amount) != abs(entry.lines_amount or 0)
        )


def scaled(slots: list[Slot], cents: int, *, is_estimate: bool = True) -> list[Slot]:
    """Makes the slots add up to exactly `cents`."""
    whole = sum(slot.cents for slot in slots)
    if whole == cents:
        return slots
    return [
        slot._replace(cents=share, is_estimate=is_estimate or slot.is_estimate)
        for slot, share in zip(slots, shares(cents, [slot.cents for slot in slots]), strict=True)
    ]


def shares(cents: int, weights: Sequence[int]) -> Iterable[int]:
    whole = sum(weights)
    for weight, through in zip(weights, accumulate(weights), strict=True):
        yield cents * through // whole - cents * (through - weight) // whole


def lines_give_days(entry: Entry) -> bool:
    """Tells whether the lines date a total better than the flight does.

    Most of the lines say more than the flight does. So do a few, if it is a placeholder.
    """
    if not (entry.lines_amount and entry.total):
        return False
    share = abs(entry.lines_amount / entry.total)
    is_quarter = entry.period and (entry.period[1] - entry.period[0]).days + 1 in _QUARTER_DAYS
    return (0.1 if is_quarter else 0.7) <= share <= 1.3
