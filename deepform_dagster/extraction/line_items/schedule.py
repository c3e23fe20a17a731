"""A document's schedule: its readings, what they add up to, and the rows of the right one."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from statistics import median_high

from deepform_dagster.extraction.line_items.items import Flight, rows_of, without_misread_dates
from deepform_dagster.extraction.line_items.lines import ScheduleLine, group
from deepform_dagster.extraction.line_items.readings import Charge, readings, total
from deepform_dagster.extraction.line_items.stations import stations_of
from deepform_dagster.extraction.line_items.tables import read_entries
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.table import Row
from deepform_dagster.values import find_dates

_CANCELLED = {"Cancelled", "Canceled", "CANCELLED", "CANCELED"}  # as a status, not in the terms
_CHANGES_ONLY = re.compile(
    r"highlighting makegood|changes only|(?:changed|modified|revised) lines only", re.IGNORECASE
)


@dataclass(frozen=True)
class Schedule:
    pages: list[Page]
    lines: list[ScheduleLine]
    readings: dict[Decimal, list[Charge]]  # by what they add up to, most likely first

    @cached_property
    def totals(self) -> set[Decimal]:
        return set(self.readings)

    @property
    def is_partial(self) -> bool:
        """It prints only the lines that changed: it says so, or most line numbers are skipped."""
        printed = {line.entry.number or "" for line in self.lines}
        numbers = [int(number) for number in printed if number.isdecimal()]
        if any(n % 10 for n in numbers) and max(numbers) - min(numbers) > 2 * len(numbers):
            return True
        return bool(self.lines and _CHANGES_ONLY.search(" ".join(self.pages[0].words)))

    def rows(
        self, gross: Decimal | None, flight_from: date | None, flight_to: date | None
    ) -> list[Row]:
        """Of the reading that adds up to the gross, else of the most likely one."""
        charges = next(iter(self.readings.values()), [])
        if gross is not None:
            charges = self.readings.get(gross, charges)
        if not charges or (gross == 0 and not _CANCELLED.isdisjoint(self.pages[0].words)):
            return []
        if flight_from and flight_to:
            around: date | None = flight_from + (flight_to - flight_from) / 2
        else:
            around = flight_from or flight_to or self._usual_date()
        flight = Flight(flight_from, flight_to, around)
        charges = without_misread_dates(charges, flight)
        charges = [
            charge
            for charge in charges
            if charge.amount or (charge.spots and charge.rate is not None)
        ]
        stations = stations_of([charge.entry for charge in charges], self.pages)
        return [
            row | {"station": station}
            for charge, station in zip(charges, stations, strict=True)
            for row in rows_of(charge, flight)
        ]

    def _usual_date(self) -> date | None:
        dates = [day for day, _, _ in find_dates(" ".join(self.pages[0].words))]
        return median_high(dates) if dates else None


def read_schedule(pages: list[Page]) -> Schedule:
    """Reads the tables on the pages of one document."""
    by_total: dict[Decimal, list[Charge]] = {}
    lines, spots = group(read_entries(pages))
    for reading in readings(lines, spots):
        by_total.setdefault(total(reading), reading)
    return Schedule(pages, lines, by_total)
