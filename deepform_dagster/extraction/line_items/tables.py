"""Walks a document's pages and collects the entries of its tables, each under its own header."""

from bisect import bisect
from datetime import timedelta
from functools import reduce
from itertools import groupby, pairwise

from deepform_dagster.extraction.line_items import wording
from deepform_dagster.extraction.line_items.entries import (
    ScheduleEntry,
    read_entry,
    speaks_for_itself,
    stands_in_table,
)
from deepform_dagster.extraction.line_items.forms import read_forms
from deepform_dagster.extraction.line_items.header_rows import find_headers
from deepform_dagster.extraction.line_items.headers import Header, best_fitting
from deepform_dagster.extraction.line_items.rows import PrintedRow, printed_rows
from deepform_dagster.reading.page import Page

NESTING = 4  # headers in force at once: a line's, its weeks', its spots' and a summary's
WRAP_DISTANCE = 1.7  # line heights from a row to the next line of its text
WRAP_LINES = 4


def read_entries(pages: list[Page]) -> list[ScheduleEntry]:
    walk = _Walk()
    printed = list(map(printed_rows, pages))
    for rows in printed:
        walk.read(rows)
    return walk.entries or [entry for rows in printed for entry in read_forms(rows)]


class _Walk:
    """What has been read so far, which carries over to the next page."""

    def __init__(self) -> None:
        self.entries: list[ScheduleEntry] = []
        self._in_force: list[Header] = []  # the latest first
        self._date_heading: PrintedRow | None = None

    def read(self, rows: list[PrintedRow]) -> None:
        headers = find_headers(rows)
        top = min((i for i, header in headers.items() if not header.is_summary), default=0)
        found: dict[int, ScheduleEntry] = {}
        for index, row in enumerate(rows):
            if header := headers.get(index):
                others = [other for other in self._in_force if other.roles != header.roles]
                self._in_force = [header, *others][:NESTING]
            elif row.figure_count:
                in_force = self._in_force
                is_in_table = index >= top and bool(in_force) and not in_force[0].is_summary
                if is_in_table or row.has_money or row.may_have_date:
                    self._read_row(rows, index, found, headers, is_in_table=is_in_table)
        _attach_nearby_rows(rows, found, headers)

    def _read_row(
        self,
        rows: list[PrintedRow],
        index: int,
        found: dict[int, ScheduleEntry],
        headers: dict[int, Header],
        *,
        is_in_table: bool,
    ) -> None:
        row = rows[index]
        for part, choices in _panes(row, self._in_force):
            if entry := self._entry(part, choices, is_in_table=is_in_table):
                found[index] = entry
                self.entries.append(entry)
        for first in (index - 1, index - 2):
            if first < 0 or first in headers:
                break
            if rows[first].figure_count:
                self._join_rows(rows, first, index, found, is_in_table=is_in_table)
            if first in found or rows[first].has_money or not is_in_table:
                break
        if entry := found.get(index):
            if entry.air_times and not entry.dated_by:  # these spots print their own dates
                self._date_heading = None
        elif row.is_date_heading:
            may_be_print_date = row.text.lower().startswith("date:") or len(row.words) == 1
            if is_in_table or index + 1 in headers or not may_be_print_date:
                self._date_heading = row

    def _entry(
        self, row: PrintedRow, headers: list[Header], *, is_in_table: bool
    ) -> ScheduleEntry | None:
        if _is_totals(row):
            return None
        if not is_in_table and (row.figure_count < (3 if row.has_money else 5) or not row.dates):
            return None
        if not row.has_money and not _may_be_unpriced_entry(row):
            return None
        entry = read_entry(row, best_fitting([h for h in headers if not h.is_summary], row.cells))
        if speaks_for_itself(entry):
            return entry
        if not is_in_table:  # with no captions yet, arithmetic can still vouch for it
            is_line = entry.figures.multiplies and (entry.program or entry.figures.spots != 1)
            return entry if is_line and entry.dates and not headers else None
        previous = self.entries[-1] if self.entries else None
        belongs = stands_in_table(entry) or _is_heading(entry) or _continues(entry, previous)
        belongs = belongs or entry.is_preemption
        if not entry.dates and not entry.grid:
            is_spot = entry.air_times and entry.is_priced
            heading = self._date_heading
            if heading and belongs and heading.lists_weeks:
                if not entry.is_on_air:  # the next station's totals
                    return None
                entry.figures.repeat(len(heading.dates))
                first, last = heading.dates[0].value, heading.dates[-1].value
                entry.dates, entry.dated_by = [first, last + timedelta(days=6)], heading
                return entry
            names_week = heading and (len(heading.dates) > 1 or wording.WEEK.match(heading.text))
            if heading and (is_spot or (belongs and names_week)):
                entry.dates, entry.dated_by = [cell.value for cell in heading.dates[:2]], heading
                return entry
            if is_spot and previous and previous.is_one_spot and previous.roles == entry.roles:
                # A day's further spots, or the second of a pair, can leave the date blank.
                entry.dates, entry.program = previous.dates, entry.program or previous.program
                return entry
        return entry if belongs else None

    def _join_rows(
        self,
        rows: list[PrintedRow],
        first: int,
        index: int,
        found: dict[int, ScheduleEntry],
        *,
        is_in_table: bool,
    ) -> None:
        """Reads the rows from `first` to `index` as one line, where a line takes several."""
        above, row = rows[first], rows[index]
        upper, lower = found.get(first), found.get(index)
        if above is self._date_heading or (upper and upper.row is not above):
            return
        is_next = first + 1 == index
        has_tiers = (
            is_next and is_in_table and _is_second_tier(self._in_force[0], above, row, lower)
        )
        is_one = has_tiers or _is_one_line(above, row, upper, lower)
        if (
            not is_one
            or row.lists_weeks
            or row.middle - above.middle > WRAP_DISTANCE * (index - first)
        ):
            return
        joined = reduce(PrintedRow.with_next, rows[first : index + 1])
        entry = self._entry(joined, self._in_force, is_in_table=is_in_table)
        if entry and (has_tiers or (entry.has_count and entry.dates)):
            del self.entries[len(self.entries) - bool(upper) - bool(lower) :]
            self.entries.append(entry)
            found.update(dict.fromkeys(range(first, index + 1), entry))


def _is_second_tier(
    header: Header, above: PrintedRow, row: PrintedRow, lower: ScheduleEntry | None
) -> bool:
    """Tells whether the row is the second of a line, under captions of two tiers."""
    if not (header.lower and above.has_money and not row.says_total) or (
        lower and lower.dates and lower.figures.multiplies
    ):
        return False
    is_alike = [cell.kind for cell in above.cells] == [cell.kind for cell in row.cells]
    return not is_alike and best_fitting([header, header.lower], above.cells) is header


def _is_one_line(
    above: PrintedRow, row: PrintedRow, upper: ScheduleEntry | None, lower: ScheduleEntry | None
) -> bool:
    """Tells whether one of the rows has a line's prices, and the other its dates."""
    if above.has_money == row.has_money:
        return False
    priced, other, dated = (lower, upper, above) if row.has_money else (upper, lower, row)
    if (other and other.has_count) or (priced is None and dated is row):
        return False
    is_aired = priced and priced.air_times and (not priced.has_count or "slot" not in priced.roles)
    if priced and ((len(priced.dates) > (dated is row)) or is_aired or priced.grid):
        return False
    dates = dated.dates
    if priced and priced.dates:  # the end date, wrapped under the start date
        return len(dates) == 1 and any(
            abs(dates[0].x0 - c.x0) < row.sheet.slack for c in above.dates
        )
    return len(dates) == 2 or (len(dates) == 1 and bool(wording.WEEK.search(dated.text)))


def _panes(row: PrintedRow, in_force: list[Header]) -> list[tuple[PrintedRow, list[Header]]]:
    """Gives the row with the headers that it may be under, or its parts with their own."""
    if not in_force or not (panes := in_force[0].panes):
        return [(row, in_force)]
    edges = [a.columns[-1].x1 / 2 + b.columns[0].x0 / 2 for a, b in pairwise(panes)]
    parts = groupby(row.words, lambda word: bisect(edges, row.sheet.x0[word]))
    return [(row.sheet.row(list(words)), [panes[pane]]) for pane, words in parts]


def _is_totals(row: PrintedRow) -> bool:
    """Tells a row of totals. A program can be called Total, but has a length or a time too."""
    cells = row.cells if row.says_total and row.may_have_time else ()
    return row.says_total and not any(cell.kind in ("length", "slot", "time") for cell in cells)


def _may_be_unpriced_entry(row: PrintedRow) -> bool:
    if row.figure_count < 2 and not row.text[0].isdigit():
        return False
    cells = row.cells
    if len(cells) < 2:
        return False
    has_figures = row.figure_count > 1 and any(c.kind in ("number", "money", "time") for c in cells)
    return has_figures or cells[0].text.replace(".", "").isdigit()


def _continues(entry: ScheduleEntry, previous: ScheduleEntry | None) -> bool:
    """Tells a further week at the rate of the line above, and a spot whose price OCR has lost."""
    if previous is None or previous.roles != entry.roles or not entry.dates:
        return False
    if entry.row.sheet.page.is_ocr and entry.length and entry.is_one_spot and previous.is_one_spot:
        return True
    return entry.has_count and not entry.program


def _is_heading(entry: ScheduleEntry) -> bool:
    """Tells whether it is a numbered line with no price, which names the rows below it."""
    return entry.number is not None and bool(entry.program) and not entry.is_priced


def _attach_nearby_rows(
    rows: list[PrintedRow], entries: dict[int, ScheduleEntry], headers: dict[int, Header]
) -> None:
    """Gives each entry the loose rows that hang from it, or that are nearer to it from above."""
    claimed = entries.keys() | headers.keys()
    for index, entry in entries.items():
        if index - 1 not in claimed and index:
            above = rows[index - 1].middle
            gap = entry.row.middle - above
            if gap < WRAP_DISTANCE and (index < 2 or gap < 0.85 * (above - rows[index - 2].middle)):
                entry.nearby.append(rows[index - 1])
                claimed.add(index - 1)
    for index, entry in entries.items():
        for below in range(index + 1, min(index + 1 + WRAP_LINES, len(rows))):
            row = rows[below]
            reach = WRAP_DISTANCE * (2 if row.text.startswith("PROGRAM") else 1)  # double spacing
            if below in claimed or row.middle - rows[below - 1].middle > reach:
                break
            lacks_times = 0 < len(entry.air_times) < (entry.figures.spots or 0)
            if lacks_times and all(cell.kind == "time" for cell in row.cells):
                entry.air_times += [cell.text for cell in row.cells]
            elif row.figure_count >= 3 and len(row.phrases()) >= 3:
                break  # a row in its own right, whose remarks are its own
            entry.nearby.append(row)
