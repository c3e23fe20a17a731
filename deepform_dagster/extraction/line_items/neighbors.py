"""Text that belongs to an entry but is printed on the row above or below it."""

import re

from deepform_dagster.extraction.line_items.cells import ScheduleCell
from deepform_dagster.extraction.line_items.days import Days
from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.wording import joined

ALIGNED = 2.0  # points by which the edges of one column's lines may differ
# With no caption but its own.
_NAME = re.compile(r"(?:prog(?:ram(?:me)?)? ?: ?)?(?P<name>\w[^:]+)", re.IGNORECASE)


def days_of(entry: ScheduleEntry) -> Days | None:
    """In a narrow column the days can be on a line of their own."""
    if entry.days or entry.header is None:
        return entry.days
    for row in entry.nearby:
        for cell in row.cells[:1]:
            if cell.kind == "days" and entry.header.nearest(cell)[0].role in ("days", "slot"):
                days: Days = cell.value
                return days
    return None


def program_of(entry: ScheduleEntry) -> str | None:
    """With the lines that it wraps on to. A line that had room to spare is not wrapped."""
    program, header = entry.program, entry.header
    if not program:
        return _named_below(entry)
    if not entry.nearby or header is None:
        return joined(program)
    edge = next((c.x0 for c in header.columns if c.x0 > program[-1].x1 - ALIGNED), program[0].x0)
    lines = [program]
    for row in entry.nearby:
        more = _in_column(row.cells, entry, edge)
        is_above = row.middle < entry.row.middle
        if not more or joined(more) == joined(program) or row.says_total:
            continue
        before, after = (more, program) if is_above else (lines[-1], more)
        if before[-1].x1 + after[0].x1 - after[0].x0 < edge - 1.5 * header.line_height:
            break
        lines.insert(0 if is_above else len(lines), more)
    return " ".join(map(joined, lines))


def _named_below(entry: ScheduleEntry) -> str | None:
    """An order without a column of programmes can name each under its line."""
    if entry.header is None or "program" in entry.header.roles or entry.air_time:
        return None
    below = next((row for row in entry.nearby if row.middle > entry.row.middle), None)
    if below is None or not below.cells or below.has_money or below.says_total:
        return None
    name = [cell for cell in below.cells if cell.phrase == below.cells[0].phrase]
    words = (cell for cell in entry.row.cells if cell.kind == "word" and cell.text != "-")
    if any(cell.x0 < name[-1].x1 and name[0].x0 < cell.x1 for cell in words):
        return None  # the rest of some other text
    named = _NAME.fullmatch(joined(name))
    return named["name"] if named else None


def _in_column(cells: list[ScheduleCell], entry: ScheduleEntry, edge: float) -> list[ScheduleCell]:
    """The whole phrase, if any, that starts where the programme's cell does and fits in it."""
    first = entry.program[0]
    starts = [c.x0 for c in entry.row.cells if c.word in (first.word - 1, first.word)]
    aligned = (c for c in cells if any(abs(c.x0 - x0) < ALIGNED for x0 in starts))
    start = next((cell for cell in aligned if cell.word == cell.phrase), None)
    phrase = [cell for cell in cells if start and cell.phrase == start.phrase]
    return phrase if phrase and phrase[-1].x1 < edge + ALIGNED else []
