"""A table's header: its columns, and which of them a cell stands under."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from math import inf

from deepform_dagster.extraction.line_items.captions import (
    MONEY_ROLES,
    plain,
)
from deepform_dagster.extraction.line_items.cells import ScheduleCell
from deepform_dagster.extraction.line_items.days import weekday_of

REACH = 3.0  # line heights that a cell may lie beside its caption
_DAY_ROLES = {"days", "weekday"}
_DETAIL_ROLES = {"rate", "per_week", "program", "network", "length", "ad_id", "air_time", "grid"}
_PLACES = {
    "date": {"date"},
    "money": MONEY_ROLES,
    "length": {"length"},
    "mask": _DAY_ROLES,
}


@dataclass(slots=True)
class ScheduleColumn:
    role: str
    text: str
    x0: float
    x1: float
    day: date | None = None  # of a grid's column
    weekday: int = 0  # of a weekday's column


class Header:
    def __init__(self, columns: list[ScheduleColumn], line_height: float) -> None:
        self.columns = sorted(columns, key=lambda column: column.x0)
        self.line_height = line_height
        self._settle_weekdays()
        self._settle_price()
        self._settle_network()
        self._settle_aired()
        self._settle_section()
        self.grid = [column for column in self.columns if column.role == "grid"]
        self.roles = {column.role for column in columns}
        self.is_summary = not self.roles & (_DETAIL_ROLES | _DAY_ROLES)  # such as a bill plan
        self._found: dict[tuple[int, int, bool], tuple[ScheduleColumn, float]] = {}

    def _settle_weekdays(self) -> None:
        columns = [column for column in self.columns if column.role == "weekday"]
        previous = None
        for column in columns:
            previous = column.weekday = weekday_of(plain(column.text), previous)
            if len(columns) < 3:
                column.role = "unknown"

    def _settle_price(self) -> None:
        """Price or Cost is the rate beside an amount, and the amount beside a rate."""
        missing = {"rate", "amount"} - {column.role for column in self.columns}
        prices = [column for column in self.columns if column.role == "price"]
        if len(missing) == len(prices) == 1:
            prices[0].role = missing.pop()

    def _settle_network(self) -> None:
        """Net is a network, and not money, ahead of the times."""
        for column in self.columns[:2]:
            if plain(column.text) == "net" and any(c.role == "slot" for c in self.columns[2:]):
                column.role = "network"

    def _settle_aired(self) -> None:
        """Aired is a count, and not a date, after the count ordered."""
        for before, column in pairwise(self.columns):
            if column.text.lower() == "aired" and before.role == "spots":
                column.role = "spots"

    def _settle_section(self) -> None:
        """Sec is a section of the rate card, and not seconds, beside another length."""
        lengths = [column for column in self.columns if column.role == "length"]
        for column in lengths:
            if len(lengths) > 1 and plain(column.text) == "sec":
                column.role = "time_class"

    @cached_property
    def panes(self) -> list["Header"]:
        """The halves of a table that is printed in two columns, like a newspaper."""
        half = len(self.columns) // 2
        left, right = self.columns[:half], self.columns[-half:]
        is_repeated = [column.text for column in left] == [column.text for column in right]
        return [Header(half, self.line_height) for half in (left, right)] if is_repeated else []

    def nearest(self, cell: ScheduleCell) -> tuple[ScheduleColumn, float]:
        """The cell's column, and by how many line heights it misses the caption."""
        is_money = cell.kind == "money"
        key = (int(cell.x0), int(cell.x1), is_money)
        if (found := self._found.get(key)) is None:
            x0, x1 = cell.x0, cell.x1
            least, best = inf, self.columns[0]
            for column in self.columns:
                left, right = column.x0, column.x1
                gap = (x0 if x0 > left else left) - (x1 if x1 < right else right)
                # An amount is wider than its caption and may lie under a neighbour's.
                if is_money and gap < 2 * self.line_height and column.role in MONEY_ROLES:
                    gap -= self.line_height
                if gap < least:
                    least, best = gap, column
                elif left - x1 > least + self.line_height:
                    break
            found = self._found[key] = best, least / self.line_height
        return found

    def is_under(self, cell: ScheduleCell, role: str) -> bool:
        column, gap = self.nearest(cell)
        return column.role == role and gap < REACH

    def label(self, cells: list[ScheduleCell]) -> None:
        for cell in cells:
            column, gap = self.nearest(cell)
            cell.role = column.role if gap < REACH else "unknown"


def best_fitting(headers: list[Header], cells: list[ScheduleCell]) -> Header | None:
    """The first under whose captions the most cells of an unmistakable kind stand."""
    if len(headers) < 2:
        return headers[0] if headers else None
    telling = [cell for cell in cells if cell.kind in _PLACES]
    best, fewest = headers[0], len(telling)
    for header in headers:
        misses = 0
        for cell in telling:
            column, gap = header.nearest(cell)
            misses += gap >= 1 or column.role not in _PLACES[cell.kind]
            if misses >= fewest:
                break
        else:
            best, fewest = header, misses
        if not fewest:
            break
    return best
