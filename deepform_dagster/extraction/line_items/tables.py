"""Walks a document's pages and collects the entries of its tables, each under its own header."""

from deepform_dagster.extraction.line_items.captions import MONEY_ROLES
from deepform_dagster.extraction.line_items.entries import (
    Entry,
    read_entry,
    speaks_for_itself,
    stands_in_table,
)
from deepform_dagster.extraction.line_items.headers import Header, HeaderFinder, best_fitting
from deepform_dagster.extraction.line_items.rows import PrintedRow, printed_rows
from deepform_dagster.extraction.line_items.typewriting import with_whole_figures
from deepform_dagster.reading.page import Page

NESTING = 4  # headers in force at once: a line's, its weeks', its spots' and a summary's
WRAP_DISTANCE = 1.7  # line heights from a row to the next line of its text
WRAP_LINES = 4


def read_entries(pages: list[Page]) -> list[Entry]:
    finder = HeaderFinder()
    in_force: list[Header] = []  # the latest first; they carry over to the next page
    entries: list[Entry] = []
    for page in pages:
        rows = printed_rows(with_whole_figures(page))
        headers = finder.find(rows)
        top = min((i for i, header in headers.items() if not header.is_summary), default=0)
        found: dict[int, Entry] = {}
        for index, row in enumerate(rows):
            if header := headers.get(index):
                others = [other for other in in_force if other.roles != header.roles]
                in_force = [header, *others][:NESTING]
            elif row.figure_count:
                previous = entries[-1] if entries else None
                if entry := _entry(row, in_force, previous, is_in_table=index >= top):
                    found[index] = entry
                    entries.append(entry)
        _attach_nearby_rows(rows, found, headers)
    return _without_stray_numbers(entries)


def _without_stray_numbers(entries: list[Entry]) -> list[Entry]:
    """Where prices are printed as money, an undated row's bare number is not a price."""
    prices = {
        entry: "".join(
            c.text for c in entry.row.cells if c.role in MONEY_ROLES and c.kind != "word"
        )
        for entry in entries
        if entry.is_priced and not entry.dates
    }
    bare = {entry for entry, text in prices.items() if text.replace(",", "").isdigit()}
    is_money_usual = 2 * len(bare) <= sum(entry.is_priced for entry in entries)
    return [entry for entry in entries if entry not in bare] if is_money_usual else entries


def _entry(
    row: PrintedRow, in_force: list[Header], previous: Entry | None, *, is_in_table: bool
) -> Entry | None:
    is_in_table = is_in_table and bool(in_force) and not in_force[0].is_summary
    if row.is_prose:
        return None
    if not is_in_table and row.figure_count < (3 if row.has_money else 5):
        return None
    if not row.has_money and not _may_be_unpriced_entry(row):
        return None
    headers = [header for header in in_force if not header.is_summary]
    entry = read_entry(row, best_fitting(headers, row.cells))
    if entry is None or speaks_for_itself(entry):
        return entry
    if not is_in_table:
        return None
    if previous and _is_later_that_day(entry, previous):
        entry.dates, entry.program = previous.dates, entry.program or previous.program
        return entry
    belongs = stands_in_table(entry) or _is_heading(entry) or _is_further_week(entry, previous)
    return entry if belongs else None


def _is_later_that_day(entry: Entry, previous: Entry) -> bool:
    """A day's further spots, or the second of a pair, can leave the date blank."""
    is_undated_spot = not entry.dates and entry.air_time is not None and entry.is_priced
    return is_undated_spot and previous.is_one_spot and previous.header is entry.header


def _may_be_unpriced_entry(row: PrintedRow) -> bool:
    cells = row.cells
    if len(cells) < 2:
        return False
    has_figures = row.figure_count > 1 and any(cell.kind in ("number", "money") for cell in cells)
    return has_figures or cells[0].kind == "number"


def _is_further_week(entry: Entry, previous: Entry | None) -> bool:
    """More dates and spots at the rate of the line above."""
    is_same_table = previous is not None and previous.header is entry.header
    return is_same_table and len(entry.dates) == 2 and entry.has_count and not entry.program


def _is_heading(entry: Entry) -> bool:
    """A numbered line without a price, which names the programme of the rows below it."""
    return entry.number is not None and bool(entry.program) and not entry.is_priced


def _attach_nearby_rows(
    rows: list[PrintedRow], entries: dict[int, Entry], headers: dict[int, Header]
) -> None:
    """Gives each entry the loose rows that hang from it, or that are nearer to it from above."""
    claimed = entries.keys() | headers.keys()
    for index, entry in entries.items():
        if index - 1 not in claimed and index:
            above = rows[index - 1].middle
            gap = entry.row.middle - above
            if gap < WRAP_DISTANCE and (index < 2 or gap < 0.9 * (above - rows[index - 2].middle)):
                entry.nearby.append(rows[index - 1])
                claimed.add(index - 1)
    for index, entry in entries.items():
        for below in range(index + 1, min(index + 1 + WRAP_LINES, len(rows))):
            row = rows[below]
            if below in claimed or row.middle - rows[below - 1].middle > WRAP_DISTANCE:
                break
            if row.figure_count >= 3 and len(row.phrases()) >= 3:
                break  # a row in its own right, whose remarks are its own
            entry.nearby.append(row)
