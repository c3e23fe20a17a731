"""A document's schedule: what its lines can add up to, and their rows for a given gross."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from statistics import median_high

from deepform_dagster.extraction.line_items.charges import line_charges, spot_charge
from deepform_dagster.extraction.line_items.flight import Flight
from deepform_dagster.extraction.line_items.items import rows_of, without_misread_dates
from deepform_dagster.extraction.line_items.lines import ScheduleLine, group
from deepform_dagster.extraction.line_items.reconciler import Selection, selections
from deepform_dagster.extraction.line_items.remarks import is_cancelled
from deepform_dagster.extraction.line_items.stations import stations_of
from deepform_dagster.extraction.line_items.tables import read_entries
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.table import Row
from deepform_dagster.values import find_dates

_CANCELLED = {"Cancelled", "Canceled", "CANCELLED", "CANCELED"}  # as a status, not in the terms
_CHANGES_ONLY = re.compile(
    r"highlighting makegood|changes only|(?:changed|modified|revised) lines only", re.IGNORECASE
)
_ONE_LENGTH = re.compile(r"length(?:\(s\))?: :?(\d\d)\b(?! ?[,/&:])", re.IGNORECASE)


@dataclass(frozen=True)
class Schedule:
    pages: list[Page]
    lines: list[ScheduleLine]
    selections: dict[Decimal, Selection]  # by what they add up to, most likely first

    @cached_property
    def totals(self) -> set[Decimal]:
        """Gives the gross amounts that its lines can add up to."""
        return set() if self._is_net else set(self.selections)

    @property
    def is_partial(self) -> bool:
        """Tells whether only changed lines are printed: it says so, or skips most numbers."""
        printed = {line.entry.number or "" for line in self.lines}
        numbers = [int(number) for number in printed if number.isdecimal()]
        if any(n % 10 for n in numbers) and max(numbers) - min(numbers) > 2 * len(numbers):
            return True
        return bool(self.lines and _CHANGES_ONLY.search(self._first_page))

    def rows(
        self, gross: Decimal | None, flight_from: date | None, flight_to: date | None
    ) -> list[Row]:
        """Gives the rows that add up to the gross, else the likeliest unless those are net."""
        likeliest = None if self._is_net else next(iter(self.selections.values()), None)
        selection = likeliest if gross is None else self.selections.get(gross, likeliest)
        if not selection or (gross == 0 and not _CANCELLED.isdisjoint(self.pages[0].words)):
            return []
        if flight_from and flight_to:
            around: date | None = flight_from + (flight_to - flight_from) / 2
        else:
            around = flight_from or flight_to or self._usual_date()
        flight = Flight(flight_from, flight_to, around)
        charges = [c for c in selection.charges if c.amount or (c.spots and c.rate is not None)]
        charges = without_misread_dates(charges, flight)
        stations = stations_of(charges, self.pages)
        rows = [
            row | {"station": station}
            for charge, station in zip(charges, stations, strict=True)
            for row in rows_of(charge, flight)
        ]
        if not any(row["length_seconds"] for row in rows) and (
            stated := _ONE_LENGTH.search(self._first_page)
        ):
            return [row | {"length_seconds": int(stated[1])} for row in rows]
        return rows

    @cached_property
    def _is_net(self) -> bool:
        are_net = [bool(line.entry.header and line.entry.header.is_net) for line in self.lines]
        return 2 * sum(are_net) > len(are_net)

    @cached_property
    def _first_page(self) -> str:
        words = self.pages[0].words
        return " ".join(words[word] for row in self.pages[0].rows for word in row)

    def _usual_date(self) -> date | None:
        dates = [day for day, _, _ in find_dates(self._first_page)]
        return median_high(dates) if dates else None


def read_schedule(pages: list[Page]) -> Schedule:
    """Reads the tables on the pages of one document."""
    lines, spots = group(read_entries(pages))
    live = [line for line in lines if not is_cancelled(line.entry)]
    if lines and not live and not spots:  # a cancelled order, which adds up to nothing
        return Schedule(pages, lines, {Decimal(0): Selection([], set())})
    ordered = [charge for line in live for charge in line_charges(line)]
    return Schedule(pages, lines, selections(ordered, list(map(spot_charge, spots))))
