"""A table's header: its columns, and which of them a cell stands under."""

from bisect import bisect
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from math import inf

from deepform_dagster.extraction.line_items.captions import (
    MONEY_ROLES,
    plain,
)
from deepform_dagster.extraction.line_items.cells import ScheduleCell
from deepform_dagster.extraction.line_items.days import weekday_of
from deepform_dagster.extraction.line_items.flight import Numbered

REACH = 3.0  # line heights that a cell may lie beside its caption
_TWO_WEEKS = "mtwtfss" * 2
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
    day: date | Numbered | None = None  # of a grid's column
    weekday: int = 0  # of a weekday's column


class Header:
    """A table's columns. Where each line takes two rows, `lower` has those of the second."""

    def __init__(
        self, columns: list[ScheduleColumn], line_height: float, lower: "Header | None" = None
    ) -> None:
        self.columns = sorted(columns, key=lambda column: column.x0)
        self.line_height, self.lower = line_height, lower
        self._settle_weekdays()
        self._settle_by_neighbors()
        roles = {column.role for column in columns}
        self.is_net = "net" in roles and not roles & MONEY_ROLES  # it prints no gross prices
        self._settle_prices()
        self.grid = [column for column in self.columns if column.role == "grid"]
        self.roles = frozenset(column.role for column in columns)
        self.is_summary = not self.roles & (_DETAIL_ROLES | _DAY_ROLES)  # such as a bill plan
        self._lefts = [column.x0 for column in self.columns]
        self.place = lru_cache(maxsize=1024)(self._place)

    @cached_property
    def first_weekday(self) -> int:
        """Gives the day with which a row of seven marks begins: Wednesday under `WTFSSMT`."""
        captions = (plain(c.text)[-7:].strip() for c in self.columns if c.role == "days")
        return max([0, *(_TWO_WEEKS.find(text) for text in captions if len(text) > 5)])

    def _settle_weekdays(self) -> None:
        columns = [column for column in self.columns if column.role == "weekday"]
        previous = None
        for column in columns:
            previous = column.weekday = weekday_of(plain(column.text), previous)
            if len(columns) < 3:
                column.role = "unknown"

    def _settle_by_neighbors(self) -> None:
        roles = [column.role for column in self.columns]
        for index, column in enumerate(self.columns):
            match plain(column.text):
                case "net" if {"slot", "date"} & set(roles[index:]):  # no money, ahead of these
                    column.role = "network"
                case "time" if "date" in roles[roles.index(column.role) : index]:  # the second
                    column.role = "air_time"
                case "aired" if roles[index - 1] == "spots":  # after the count ordered
                    column.role = "spots"
                case "sec" if roles.count("length") > 1:  # a section of the rate card
                    column.role = "time_class"
                case "show" if "network" in roles and index > len(roles) / 2:  # on the invoice
                    column.role = "other"

    def _settle_prices(self) -> None:
        """Makes Price or Cost the rate beside an amount, and the amount beside a rate."""
        for column in self.columns:
            if self.is_net and column.role == "net":
                column.role = "price"
        missing = {"rate", "amount"} - {column.role for column in self.columns}
        prices = [column for column in self.columns if column.role == "price"]
        if len(missing) == len(prices):
            for column, role in zip(prices, sorted(missing, reverse=True), strict=True):
                column.role = role

    @cached_property
    def panes(self) -> list["Header"]:
        """Gives the parts of a table that is printed in several columns, like a newspaper."""
        texts = [column.text for column in self.columns]
        width = next((n for n in range(2, len(texts)) if texts[n:] == texts[:-n]), 0)
        if not width or len(texts) % width:
            return []
        starts = range(0, len(texts), width)
        return [Header(self.columns[n : n + width], self.line_height) for n in starts]

    def _place(self, x0: float, x1: float, is_money: bool) -> tuple[str, ScheduleColumn, float]:
        """Gives a cell's role, its column, and by how many line heights it misses the caption."""
        least, best = inf, self.columns[0]
        # Captions more than three to the left of it are never the nearest.
        for column in self.columns[max(bisect(self._lefts, x0) - 3, 0) :]:
            left, right = column.x0, column.x1
            gap = (x0 if x0 > left else left) - (x1 if x1 < right else right)
            # An amount is wider than its caption and may lie under a neighbor's.
            if is_money and gap < 2 * self.line_height and column.role in MONEY_ROLES:
                gap -= self.line_height
            if gap < least:
                least, best = gap, column
            elif left - x1 > least + self.line_height:
                break
        least /= self.line_height
        return best.role if least < REACH else "unknown", best, least

    def nearest(self, cell: ScheduleCell) -> ScheduleColumn:
        return self.place(cell.x0, cell.x1, cell.kind == "money")[1]

    def is_under(self, cell: ScheduleCell, role: str) -> bool:
        return self.place(cell.x0, cell.x1, cell.kind == "money")[0] == role

    def label(self, cells: list[ScheduleCell]) -> None:
        place = self.place
        for cell in cells:
            cell.role = place(cell.x0, cell.x1, cell.kind == "money")[0]


def best_fitting(headers: list[Header], cells: list[ScheduleCell]) -> Header | None:
    """Gives the first header under which most dates, prices and lengths are in their places."""
    if len(headers) < 2:
        return headers[0] if headers else None
    telling = [cell for cell in cells if cell.kind in _PLACES]
    best, fewest = headers[0], len(telling)
    for header in headers:
        misses = 0
        for cell in telling:
            role, _, gap = header.place(cell.x0, cell.x1, cell.kind == "money")
            misses += gap >= 1 or role not in _PLACES[cell.kind]
            if misses >= fewest:
                break
        else:
            best, fewest = header, misses
        if not fewest:
            break
    return best
