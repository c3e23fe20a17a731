"""Reads one printed row of a schedule: when its spots air and what they cost."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta

from deepform_dagster.extraction.line_items import wording
from deepform_dagster.extraction.line_items.captions import COUNT_ROLES, MONEY_ROLES
from deepform_dagster.extraction.line_items.cells import ScheduleCell
from deepform_dagster.extraction.line_items.days import Days, parse_counts
from deepform_dagster.extraction.line_items.figures import MAX_SPOTS, Figures, read_figures
from deepform_dagster.extraction.line_items.flight import Numbered
from deepform_dagster.extraction.line_items.headers import Header
from deepform_dagster.extraction.line_items.rows import PrintedRow

Grid = dict[date | Numbered, int | None]  # spots under each dated column, or None for a blank

_USUAL_LENGTHS = ("15", "30", "60")
_MARK = re.compile(r"[xy*\u2713]|[mtwfs][a-z]?", re.IGNORECASE)


@dataclass(eq=False, slots=True)
class ScheduleEntry:
    """A schedule line, one of its weeks, an aired spot, or a heading above such rows."""

    row: PrintedRow
    header: Header | None
    roles: frozenset[str]  # of its table's columns
    figures: Figures
    dates: list[date]  # none, one, or the first and last
    days: Days | None
    grid: Grid
    program: list[ScheduleCell]
    air_times: list[str]
    slot: str | None
    length: int | None
    parent: "ScheduleEntry | None" = None  # the line or heading that it stands under
    dated_by: PrintedRow | None = None  # the heading that gave it its dates
    nearby: list[PrintedRow] = field(default_factory=list)  # its wrapped text and remarks

    @property
    def line(self) -> "ScheduleEntry":
        return self.parent or self

    @property
    def is_priced(self) -> bool:
        return self.figures.rate is not None or self.figures.amount is not None

    @property
    def number(self) -> str | None:
        cells = self.row.cells[:3]
        return next((c.text for c in cells if c.role == "line" and c.text[-1].isdigit()), None)

    @property
    def has_count(self) -> bool:
        return self.figures.spots is not None or self.figures.per_week is not None

    @property
    def is_on_air(self) -> bool:
        return bool(self.slot or self.length or self.air_times or self.days)

    @property
    def is_one_spot(self) -> bool:
        figures = self.figures
        if len(self.dates) != 1 or self.grid or figures.per_week:
            return False
        if not self.is_priced:
            return bool(self.air_times) and figures.spots is None
        if self.days and self.days.is_counted and not self.air_times:
            return False
        roles = self.roles
        if figures.rate is None or figures.amount is None:
            return figures.spots is None or ("air_time" in roles and len(self.air_times) == 1)
        # The rate ordered can stand beside the price billed.
        return figures.spots in (None, 1) and bool(self.air_times) and "spots" not in roles

    @property
    def is_preemption(self) -> bool:
        """Tells whether it has only the date of a spot that the line above has lost."""
        is_bare = len(self.dates) == 1 and not (self.is_priced or self.has_count or self.is_on_air)
        return is_bare and "preempt" in self.row.text.lower().replace("-", "")

    @property
    def span(self) -> timedelta:
        return self.dates[-1] - self.dates[0] if self.dates else timedelta.max


def read_entry(row: PrintedRow, header: Header | None) -> ScheduleEntry:
    """Reads a row under its header."""
    program: list[ScheduleCell] = []
    tiers = header, header and (header.lower or header)
    for part, captions in zip(row.parts or [row], tiers, strict=False):
        if captions:
            captions.label(part.cells)
        program = program or wording.program_cells(part.cells, captions)
    cells = row.cells
    if _is_time_cell(program, cells):
        program = []
    if program:
        kept = ("date", "day", "length") if header else ("date", "day", "length", "number")
        cells = [
            c for c in cells if c not in program or c.kind in kept or c.kind == c.role == "slot"
        ]
    grid = _grid(cells, header) if header and header.grid else {}
    dates, days = _dates(cells, row), _days(cells, header)
    counted = sum(days.marks) if days and days.is_counted else None
    counted = sum(filter(None, grid.values())) if grid else counted
    figures = read_figures(cells, counted, row.sheet.page)
    air_times, slot = wording.times_of(cells, header)
    if program and not (slot or air_times or (header and "slot" in header.roles)):
        slot = next((cell.text for cell in program if cell.kind == "slot"), None)
    length = wording.length_of(cells)
    if air_times and len(dates) > 1 and (aired := _air_date(cells)):
        dates = [aired]
    if air_times and (len(set(dates)) > 1 or grid):  # of many days, so it is when a slot starts
        air_times, slot = [], slot or air_times[0]
    roles = header.roles if header else frozenset()
    return ScheduleEntry(
        row, header, roles, figures, dates, days, grid, program, air_times, slot, length
    )


def stands_in_table(entry: ScheduleEntry) -> bool:
    """Tells whether its price, and when or how often it airs, stand under such captions."""
    roles = {cell.role for cell in entry.row.cells if cell.kind in ("money", "number")}
    if entry.grid and roles & {"grid", *MONEY_ROLES}:
        is_named = entry.program and not entry.dates and "grid" in roles
        is_described = entry.slot or entry.length or is_named
        return bool(is_described and (entry.is_priced or entry.length))
    if not roles & MONEY_ROLES:
        return entry.is_one_spot and any(cell.role == "air_time" for cell in entry.row.cells)
    if not entry.dates:
        return entry.has_count and (entry.is_on_air or bool(entry.program))
    is_dated = any(c.role in ("date", "air_time") for c in entry.row.cells if c.kind != "word")
    is_dated |= entry.has_count and bool(len(entry.dates) == 2 or entry.is_on_air or entry.program)
    is_credit = (entry.figures.amount or 0) < 0
    return is_dated and (entry.is_on_air or entry.has_count or is_credit or "rate" in roles)


def speaks_for_itself(entry: ScheduleEntry) -> bool:
    """Tells whether it is a schedule's row whatever header it is under, or with none."""
    if not entry.dates or not entry.is_priced:
        return False
    kinds = ("length", "mask", "slot") if entry.has_count else ("length", "mask")
    cells = entry.row.cells
    if any(cell.kind in kinds for cell in cells):
        return True
    # An aired spot can have a bare length. A log of changes has times too, but two prices.
    is_spot = bool(entry.air_times) and sum(cell.kind == "money" for cell in cells) == 1
    return is_spot and any(cell.text in _USUAL_LENGTHS for cell in cells)


def _is_time_cell(program: list[ScheduleCell], cells: list[ScheduleCell]) -> bool:
    """Tells whether the program's column holds the only time, as `Daypart (Program)` does."""
    if not program or program[-1].kind != "slot" or any(c.kind == "word" for c in program):
        return False
    return not any(cell.kind in ("slot", "time") and cell not in program for cell in cells)


def _dates(cells: list[ScheduleCell], row: PrintedRow) -> list[date]:
    every = [c for c in cells if c.kind in ("date", "day") and c.role != "other_date"]
    if len(every) < 3 and every and every[0].kind == every[-1].kind == "date":
        return [cell.value for cell in every]
    found = [cell for cell in every if cell.kind == "date"]
    if len(every) == 2 and every[0].word == every[1].word:
        found = every  # a range, `10/5-10/9` or `10/5-10/9/20`, under any caption
    elif len(found) == 3 and found[0].value > found[2].value >= found[1].value:
        found = found[1:]  # the date billed, and then the dates aired
    found = found or [cell for cell in every if cell.role in ("date", "air_time", "")]
    found = found or [cell for cell in every if cell.role == "unknown"]
    if not found and every:  # in a description: `Oct 5 - Oct 11`, or `aired week of 10/5`
        is_range = len(every) == 2 and (
            every[0].phrase == every[1].phrase or every[0].text[0].isalpha()
        )
        found = every if is_range or wording.WEEK.search(row.text) else []
    return [cell.value for cell in found[:2]]


def _air_date(cells: list[ScheduleCell]) -> date | None:
    """Gives the date beside a spot's time, where its row has the dates ordered or missed too."""
    times = [c for c in cells if c.kind == "time" and c.role == "air_time"]
    if len(times) != 1 or any(c.kind == "number" and c.role in COUNT_ROLES for c in cells):
        return None
    before = [c for c in cells if c.kind in ("date", "day") and c.x0 < times[0].x0]
    is_range = len(before) > 1 and before[-2].phrase == before[-1].phrase
    return before[-1].value if before and not is_range else None


def _grid(cells: list[ScheduleCell], header: Header) -> Grid:
    grid: Grid = {column.day: None for column in header.grid if column.day}
    for cell in cells:
        if cell.role == "grid" and (day := header.nearest(cell).day):
            if cell.kind == "number" and cell.value <= MAX_SPOTS:
                grid[day] = cell.value
            elif cell.text == "X":
                grid[day] = 1
    return grid


def _days(cells: list[ScheduleCell], header: Header | None) -> Days | None:
    marks, is_counted = [0] * 7, True
    named: Days | None = None
    for cell in cells:
        if cell.kind == "mask":
            mask: Days | None = cell.value
            return mask and mask.starting_on(header.first_weekday if header else 0)
        if cell.role == "weekday" and header:
            weekday = header.nearest(cell).weekday
            if cell.kind == "number" and len(cell.text) <= 2:
                marks[weekday] = cell.value
            elif _MARK.fullmatch(cell.text):
                marks[weekday], is_counted = 1, False
        elif cell.kind == "days":
            is_placed = cell.role in ("days", "slot", "program") or sum(cell.value.marks) > 1
            named = named or (cell.value if is_placed else None)
        elif cell.role == "days" and not named and header and "air_time" not in header.roles:
            named = parse_counts(" ".join(c.text for c in cells if c.phrase == cell.phrase))
    return Days(tuple(marks), is_counted) if any(marks) else named
