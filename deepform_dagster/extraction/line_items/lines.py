"""Groups a document's entries into ordered lines, with their weeks and changes, and aired spots."""

from dataclasses import dataclass, field
from datetime import date

from deepform_dagster.extraction.line_items import wording
from deepform_dagster.extraction.line_items.entries import ScheduleEntry


@dataclass(eq=False)
class ScheduleLine:
    entry: ScheduleEntry
    weeks: list[ScheduleEntry] = field(default_factory=list)
    changes: list[ScheduleEntry] = field(default_factory=list)  # single spots taken out or put in
    preempted: list[date] = field(default_factory=list)  # spots that its figures already omit


def group(entries: list[ScheduleEntry]) -> tuple[list[ScheduleLine], list[ScheduleEntry]]:
    """Gives the lines, and the rows that each stand for one dated spot."""
    lines: list[ScheduleLine] = []
    spots: list[ScheduleEntry] = []
    for entry in _join_grid_blocks(entries):
        line = lines[-1] if lines else None
        if line and _is_printed_again(entry, line.entry) and entry.number:
            line.entry.program = line.entry.program or entry.program
            continue
        if line and entry.is_preemption:
            line.preempted += entry.dates
            continue
        # Beside a column of amounts, a lone price is a line whose other figures are blank.
        has_totals = {"rate", "amount"} <= entry.roles
        is_among_spots = bool(spots) and spots[-1].roles == entry.roles
        is_unread = is_among_spots and entry.row.sheet.page.is_ocr
        has_price = entry.is_priced or is_unread or (line and line.entry.figures.rate)
        if entry.is_one_spot and not has_price:
            continue  # such as the date and time that a fax machine prints
        if entry.is_one_spot and (entry.air_times or is_among_spots or not has_totals):
            spots.append(entry)
        elif line and _is_change(entry, line.entry):
            line.changes.append(entry)
        elif line and _is_week(entry, line.entry):
            if not any(_is_printed_again(entry, week) for week in line.weeks[-1:]):
                line.weeks.append(entry)
        else:
            if line:
                _fill_blanks(entry, line.entry)
            lines.append(ScheduleLine(entry))
            continue
        entry.parent = line.entry if line else None
    return lines, spots


def _fill_blanks(entry: ScheduleEntry, above: ScheduleEntry) -> None:
    """Gives a line what it leaves blank for "ditto": what it buys, or else its dates."""
    if not (entry.program or entry.slot or entry.number):
        entry.program, entry.slot = above.program, above.slot
        entry.length, entry.days = entry.length or above.length, entry.days or above.days
    elif not (entry.dates or entry.grid) and entry.is_on_air and entry.roles == above.roles:
        is_blank = all(cell.role != "date" for cell in entry.row.cells)
        entry.dates = above.dates if is_blank else []


def _is_printed_again(entry: ScheduleEntry, last: ScheduleEntry) -> bool:
    """Tells whether it repeats, at the top of a page, the line or week that ran over."""
    return (
        entry.row.sheet is not last.row.sheet
        and entry.number == last.number
        and (entry.dates, entry.days, entry.figures) == (last.dates, last.days, last.figures)
    )


def _is_change(entry: ScheduleEntry, line: ScheduleEntry) -> bool:
    figures = entry.figures
    if entry.has_count or entry.grid or figures.rate is None or figures.amount is not None:
        return False
    return line.figures.amount is not None and entry.roles != line.roles and bool(entry.length)


def _is_week(entry: ScheduleEntry, line: ScheduleEntry) -> bool:
    if not entry.dates or not (entry.is_priced or entry.has_count) or entry.grid:
        return False
    if wording.WEEK.match(entry.row.cells[0].text) and not entry.length:
        return not wording.WEEK.match(line.row.cells[0].text)
    if entry.slot or entry.length or entry.program:
        return False
    return (
        not (line.is_priced and entry.is_priced)
        or (line.figures.amount is not None and entry.figures.amount is None)
        or entry.roles != line.roles
    )


def _join_grid_blocks(entries: list[ScheduleEntry]) -> list[ScheduleEntry]:
    """Joins the blocks of a wide grid, which repeats its lines under later dates."""
    joined = []
    waiting: dict[str, list[ScheduleEntry]] = {}
    for entry in entries:
        if entry.header and entry.header.grid:
            edge = entry.header.grid[0].x0
            name = "".join(c.text for c in entry.row.cells if c.x1 < edge and c.role != "grid")
            blocks = waiting.setdefault(name, [])
            first = next((b for b in blocks if b.grid.keys().isdisjoint(entry.grid)), None)
            if first and not (_has_own_total(first) and _has_own_total(entry)):
                first.grid |= entry.grid
                if entry.figures.amount is not None or entry.has_count:
                    first.figures = entry.figures
                continue
            blocks.append(entry)
        joined.append(entry)
    return joined


def _has_own_total(block: ScheduleEntry) -> bool:
    return block.figures.spots == sum(filter(None, block.grid.values()))
