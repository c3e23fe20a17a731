"""Dates what a schedule prints without a year or a month, by the document's flight."""

from calendar import SUNDAY
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from deepform_dagster.values import NO_YEAR, monday_of

_QUARTER_WEEKS = 13


class Numbered(NamedTuple):
    """A grid's column that has only the number of a week, or of a day in its month."""

    number: int
    is_week: bool


def days_from(start: date, numbers: list[int]) -> list[date]:
    """Gives the days from `start` on that have these numbers in turn, as far as there are any."""
    days = (start + timedelta(days=step) for step in range(366))
    found = (next((day for day in days if day.day == number), None) for number in numbers)
    return [day for day in found if day]


@dataclass(frozen=True)
class Flight:
    first: date | None
    last: date | None
    around: date | None  # a date of the document, for the year of those printed without one

    def dated(self, day: date) -> date | None:
        if day.year != NO_YEAR:
            return day
        if (around := self.around) is None:
            return None
        years = (around.year - 1, around.year, around.year + 1)
        start = day.replace(day=1)
        options = (start.replace(year=year) + (day - start) for year in years)
        return min(options, key=lambda option: abs(option - around))

    def week_named(self, day: date) -> tuple[date, date]:
        """Gives a day's week. A Sunday ends its week, unless the flight starts on one."""
        if day.weekday() == SUNDAY and self.first and self.first.weekday() != SUNDAY:
            day -= timedelta(days=6)
        return day, day + timedelta(days=6)

    def grid_days(self, columns: list[date | Numbered]) -> list[date | None]:
        """Gives the day on which each of a grid's columns begins."""
        numbered = [column for column in columns if isinstance(column, Numbered)]
        days = iter(self._numbered_days(numbered) if numbered else ())
        return [self.dated(c) if isinstance(c, date) else next(days, None) for c in columns]

    def _numbered_days(self, columns: list[Numbered]) -> list[date]:
        numbers = [column.number for column in columns]
        if (first := self.first) is None:
            return []
        if not columns[0].is_week:
            near = (first + timedelta(days=step) for step in range(-13, 31))
            return days_from(next((d for d in near if d.day == numbers[0]), first), numbers)
        one = 1 if numbers[0] <= _QUARTER_WEEKS else numbers[0]  # else it counts the year's weeks
        if self.last and self.last >= monday_of(first) + timedelta(weeks=numbers[-1] - one + 1):
            start = first  # too few columns for Monday's weeks, so they run from its first day
        else:
            start = monday_of(first)
        return [start + timedelta(weeks=number - one) for number in numbers]
