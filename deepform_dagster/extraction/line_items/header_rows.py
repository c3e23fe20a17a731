"""Finds the rows of captions that make a header, which may be stacked over several."""

import re
from dataclasses import replace

from deepform_dagster.extraction.line_items.captions import (
    MONEY_ROLES,
    NOT_PRICES,
    role_of,
    role_of_misread,
    split_captions,
    word_parts,
)
from deepform_dagster.extraction.line_items.grids import dated_columns, numbered_columns
from deepform_dagster.extraction.line_items.headers import Header, ScheduleColumn
from deepform_dagster.extraction.line_items.rows import PrintedRow

_RATE = re.compile(r"\brate", re.IGNORECASE)
_TITLE = re.compile(r"(?:flight|week) \d\d?", re.IGNORECASE)  # of the first lines
STACK_HEIGHT = 2.1  # line heights between the rows of one header
FULL_TIER = 5  # captions in the upper of two tiers, if the lower has more
_OVER_GRIDS = ("unknown", "weekday", "weeks", "month", "spots")


MOST_KNOWN = 2000
_known: dict[object, Header | None] = {}  # the same few headers recur on most pages of most files


def find_headers(rows: list[PrintedRow]) -> dict[int, Header]:
    """Gives each header, under the index of every row that it takes up."""
    headers: dict[int, Header] = {}
    priced = [i for i, row in enumerate(rows) if row.says_price or row.sheet.page.is_ocr]
    near = {i for index in priced for i in range(max(index - 2, 0), min(index + 3, len(rows)))}
    captioned = [i for i in sorted(near) if rows[i].caption_count > 1 and not rows[i].has_money]
    for index in sorted(captioned, key=lambda i: -rows[i].caption_count):
        if index in headers or not _may_be_header(rows[index]):
            continue
        stack = [index, *_stacked(rows, index, -1), *_stacked(rows, index, 1)]
        stack = [i for i in stack if i not in headers]
        if header := _known_header([rows[i] for i in sorted(stack)]):
            headers.update(dict.fromkeys(stack, header))
    return headers


def _known_header(stack: list[PrintedRow]) -> Header | None:
    sheet = stack[0].sheet
    rows = ((row.text, *map(sheet.x0.__getitem__, row.words)) for row in stack)
    key = (sheet.page.is_ocr, sheet.page.line_height, *rows)
    if len(_known) > MOST_KNOWN:
        _known.clear()
    return _known[key] if key in _known else _known.setdefault(key, _header(stack))


def _holds_values(row: PrintedRow) -> bool:
    """Tells whether the row holds times or lengths. Dates can be captions."""
    if not (row.figure_count and row.may_have_time):
        return False
    named = {cell.phrase for cell in row.cells if cell.kind == "word"}  # as in `:30 Rate`
    values = sum(
        cell.kind in ("slot", "time") or (cell.kind == "length" and cell.phrase not in named)
        for cell in row.cells
    )
    return values * 8 > row.caption_count  # OCR can make a time, 5a, of the caption Sa


def _may_be_header(row: PrintedRow) -> bool:
    words = len(row.words)
    is_mostly_captions = words >= 3 and row.caption_count * 2 >= words - row.figure_count
    return is_mostly_captions and not _holds_values(row)


def _stacked(rows: list[PrintedRow], index: int, step: int) -> list[int]:
    """Gives the rows of captions just above or below, short of another full header."""
    found: list[int] = []
    middle = rows[index].middle
    for i in range(index + step, len(rows) if step > 0 else -1, step):
        row = rows[i]
        if row.has_money:
            break
        is_far = abs(row.middle - middle) > STACK_HEIGHT
        if is_far and not (i - 1 in found and len(dated_columns(row)) > 1):
            break
        if row.is_date_heading and row.box.x0 < rows[index].sheet.x1[rows[index].words[0]]:
            break
        if row.caption_count >= 4 and all(_RATE.search(r.text) for r in (row, rows[index])):
            break
        is_day = len(row.words) == 1 and role_of(row.text) == "weekday"  # of the first line
        is_title = bool(_TITLE.fullmatch(row.text))
        is_mostly_captions = row.caption_count * 2 >= len(row.words) and not is_day
        if (is_mostly_captions or _is_calendar(row)) and not (is_title or _holds_values(row)):
            found.append(i)
    return found


def _is_calendar(row: PrintedRow) -> bool:
    """Tells whether the row is of dates, or of the days under a row of months."""
    if not row.figure_count:
        return False
    days = sum(len(word) <= 2 and word.isdigit() for word in row.text.split())
    return (
        days + row.caption_count >= len(row.words)
        or 2 * len(dated_columns(row)) >= row.figure_count
    )


def _caption_columns(row: PrintedRow) -> list[ScheduleColumn]:
    columns = []
    for start, phrase in row.phrases():
        parts = []
        for index, word in enumerate(phrase.split(" "), start):
            x0 = row.sheet.x0[index]
            letter_width = (row.sheet.x1[index] - x0) / len(word)
            for part in word_parts(word):
                parts.append((part, x0, x0 := x0 + letter_width * len(part)))
        texts, lefts, rights = zip(*parts, strict=True)
        columns += [
            ScheduleColumn(
                role or "unknown", " ".join(texts[first : last + 1]), lefts[first], rights[last]
            )
            for role, first, last in split_captions(texts)
        ]
    return columns


def _overlapping(columns: list[ScheduleColumn], other: ScheduleColumn) -> ScheduleColumn | None:
    best = max(columns, key=lambda c: min(c.x1, other.x1) - max(c.x0, other.x0), default=None)
    return best if best and best.x0 < other.x1 and other.x0 < best.x1 else None


def _header(stack: list[PrintedRow]) -> Header | None:
    main = max(stack, key=lambda row: row.caption_count)
    grid = _grid(stack, main)
    height = main.sheet.page.line_height
    top = next(row for row in stack if row.caption_count > 1)
    first = stack.index(top if top.caption_count >= FULL_TIER else main) + 1
    for index in reversed(range(first, len(stack))):
        if _is_second_tier(top, stack[index]):
            above = _columns(stack[:index], grid)
            below = _columns(stack[stack.index(top) + 1 :], grid)
            if stack[index] is main:  # captions with none above them are for both rows
                above += [replace(column) for column in below if not _overlapping(above, column)]
            upper = Header(above, height, Header(below, height))
            if _heads_a_table(upper.roles):
                return upper
    header = Header(_columns(stack, grid), height)
    return header if _heads_a_table(header.roles) else None


def _grid(stack: list[PrintedRow], main: PrintedRow) -> list[ScheduleColumn]:
    grid = max(map(dated_columns, reversed(stack)), key=len)
    if len(grid) == 1:  # a title's date can stand over the captions
        captions = _caption_columns(main)
        under = _overlapping(captions, grid[0])
        if (under and under.role not in _OVER_GRIDS) or grid[0].x0 < captions[0].x1:
            grid = []
    return grid or max((numbered_columns(row, stack) for row in stack), key=len)


def _is_second_tier(top: PrintedRow, row: PrintedRow) -> bool:
    """Tells whether most of the row's captions stand alone, as Rate does under Length."""
    tops = [column for column in _caption_columns(top) if column.role != "unknown"]
    parts = [column for column in _caption_columns(row) if column.role != "unknown"]
    pairs = [(above, part) for part in parts if (above := _overlapping(tops, part))]
    return 2 * sum(not role_of(f"{a.text} {b.text}") for a, b in pairs) > len(pairs)


def _columns(stack: list[PrintedRow], grid: list[ScheduleColumn]) -> list[ScheduleColumn]:
    main, *others = sorted(stack, key=lambda row: -row.caption_count)
    columns = _caption_columns(main)
    for row in others:
        for part in _caption_columns(row):
            if column := _overlapping(columns, part):
                _join(column, part, is_above=row.middle < main.middle)
            else:
                columns.append(part)
    for column in columns if main.sheet.page.is_ocr else ():
        if column.role == "unknown":
            column.role = role_of_misread(column.text) or column.role
    return [column for column in columns if not _overlapping(grid, column)] + grid


def _heads_a_table(roles: frozenset[str]) -> bool:
    roles -= {"unknown", "other", "month", "line", "station", "system", "title", "time_class"}
    if "grid" in roles and not roles & {"program", "network", "slot", "length", "days"}:
        return False
    is_priced = bool(roles & MONEY_ROLES) and len(roles) >= (2 if roles & set(NOT_PRICES) else 3)
    return is_priced or {"date", "air_time"} <= roles


def _join(column: ScheduleColumn, part: ScheduleColumn, *, is_above: bool) -> None:
    """Joins stacked captions: `Spots/` over `Week` is one."""
    text = f"{part.text} {column.text}" if is_above else f"{column.text} {part.text}"
    if role := role_of(text):
        column.role, column.text = role, text
    elif column.role == "unknown":
        column.role, column.text = part.role, part.text
