"""Reads lines that are laid out as forms, over several rows, with a caption before each value."""

from collections.abc import Iterator
from functools import reduce
from itertools import groupby
from operator import attrgetter

from deepform_dagster.extraction.line_items.captions import role_of
from deepform_dagster.extraction.line_items.entries import ScheduleEntry, read_entry
from deepform_dagster.extraction.line_items.rows import PrintedRow

MOST_ROWS = 6  # of one line


def read_forms(rows: list[PrintedRow]) -> Iterator[ScheduleEntry]:
    """Gives each shortest run of rows that has two dates, and spots, a rate and their product."""
    free = 0
    for last, row in enumerate(rows):
        for first in range(last, max(free - 1, last - MOST_ROWS), -1) if row.has_money else ():
            if entry := _entry(reduce(PrintedRow.with_next, rows[first : last + 1])):
                yield entry
                free = last + 1
                break


def _entry(row: PrintedRow) -> ScheduleEntry | None:
    if len(row.dates) < 2:
        return None
    caption = ""
    for _, phrase in groupby(row.cells, attrgetter("phrase")):
        caption = caption if caption.endswith(":") else ""  # its value can stand apart
        for cell in phrase:
            if cell.kind == "word":
                caption += " " + cell.text
                cell.role = "other" if role_of(caption) else ""
            else:
                cell.role, caption = role_of(caption) or "", ""
    entry = read_entry(row, None)
    if len(entry.dates) < 2 or not entry.figures.multiplies:
        return None
    counts = (cell.value for cell in row.cells if cell.kind == "number" and cell.role == "spots")
    return entry if entry.figures.spots in counts else None
