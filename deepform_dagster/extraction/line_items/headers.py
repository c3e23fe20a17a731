"""Finds a table's header, which may be stacked over several rows, and places its columns."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import inf

from deepform_dagster.extraction.line_items.captions import (
    MONEY_ROLES,
    plain,
    role_of,
    role_of_misread,
    split_captions,
    word_parts,
)
from deepform_dagster.extraction.line_items.cells import Cell
from deepform_dagster.extraction.line_items.days import weekday_of
from deepform_dagster.extraction.line_items.rows import PrintedRow

STACK_HEIGHT = 2.1  # line heights between the rows of one header
REACH = 3.0  # line heights that a cell may lie beside its caption
_DETAIL_ROLES = {"rate", "per_week", "program", "length", "ad_id", "air_time", "days", "weekday"}
_PLACES = {
    "date": {"date"},
    "money": MONEY_ROLES,
    "length": {"length"},
    "mask": {"days", "weekday"},
}


@dataclass(slots=True)
class Column:
    role: str
    text: str
    x0: float
    x1: float
    day: date | None = None  # of a grid's column
    weekday: int = 0  # of a weekday's column


class Header:
    def __init__(self, columns: list[Column], line_height: float) -> None:
        self.columns = sorted(columns, key=lambda column: column.x0)
        self.line_height = line_height
        self._settle_weekdays()
        self._settle_price()
        self._settle_network()
        self.grid = [column for column in self.columns if column.role == "grid"]
        self.roles = {column.role for column in columns}
        self.is_summary = not (
            self.grid or self.roles & _DETAIL_ROLES
        )  # a bill plan, or totals by month
        self._found: dict[tuple[int, int, bool], tuple[Column, float]] = {}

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

    def nearest(self, cell: Cell) -> tuple[Column, float]:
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

    def label(self, cells: list[Cell]) -> None:
        for cell in cells:
            column, gap = self.nearest(cell)
            cell.role = column.role if gap < REACH else "unknown"


def best_fitting(headers: list[Header], cells: list[Cell]) -> Header | None:
    """The first under whose captions the most cells of an unmistakable kind stand."""
    if len(headers) < 2:
        return headers[0] if headers else None
    telling = [cell for cell in cells if cell.kind in _PLACES]
    best, most = headers[0], 0
    for header in headers:
        count = 0
        for cell in telling:
            column, gap = header.nearest(cell)
            count += gap < 1 and column.role in _PLACES[cell.kind]
        if count > most:
            best, most = header, count
        if most == len(telling):
            break
    return best


class HeaderFinder:
    """Remembers the headers of one document, where the same few recur many times."""

    def __init__(self) -> None:
        self._known: dict[object, Header | None] = {}

    def find(self, rows: list[PrintedRow]) -> dict[int, Header]:
        """Each header, under the index of every row that it takes up."""
        headers: dict[int, Header] = {}
        for index, row in enumerate(rows):
            if row.caption_count < 2 or index in headers or not _may_be_header(row):
                continue
            stack = [index, *_stacked(rows, index, -1), *_stacked(rows, index, 1)]
            stack = [i for i in stack if i not in headers]
            key = tuple((rows[i].text, int(row.sheet.x0[rows[i].words[0]])) for i in stack)
            if key not in self._known:
                self._known[key] = _header([rows[i] for i in stack])
            if header := self._known[key]:
                headers.update(dict.fromkeys(stack, header))
        return headers


def _holds_values(row: PrintedRow) -> bool:
    """Other than dates, which can be captions."""
    if row.has_money or not row.figure_count:
        return row.has_money
    values = sum(cell.kind in ("money", "slot", "time", "length") for cell in row.cells)
    return values * 8 > row.caption_count  # OCR can make a time, 5a, of the caption Sa


def _may_be_header(row: PrintedRow) -> bool:
    words = len(row.words)
    is_mostly_captions = words >= 3 and row.caption_count * 2 >= words - row.figure_count
    return is_mostly_captions and not _holds_values(row)


def _has_rate(row: PrintedRow) -> bool:
    return any(column.role == "rate" for column in _caption_columns(row))


def _stacked(rows: list[PrintedRow], index: int, step: int) -> list[int]:
    """The rows of captions just above or below; a full header of its own is not one of them."""
    found = []
    middle = rows[index].middle
    for i in range(index + step, len(rows) if step > 0 else -1, step):
        row = rows[i]
        if row.has_money or abs(row.middle - middle) > STACK_HEIGHT:
            break
        if row.caption_count >= 4 and _has_rate(row) and _has_rate(rows[index]):
            break
        is_mostly_captions = row.caption_count * 2 >= len(row.words)
        if (is_mostly_captions or _is_calendar(row)) and not _holds_values(row):
            found.append(i)
    return found


def _is_calendar(row: PrintedRow) -> bool:
    return bool(row.figure_count) and 2 * len(_grid_columns(row)) >= row.figure_count


def _grid_columns(row: PrintedRow) -> list[Column]:
    """Dates used as captions. Of a range, `2/3-2/9`, the first stands for both."""
    columns: list[Column] = []
    is_range = False
    for cell in row.cells if row.figure_count else ():
        if cell.kind in ("date", "day") and is_range:
            columns[-1].x1 = cell.x1
        elif cell.kind in ("date", "day"):
            columns.append(Column("grid", cell.text, cell.x0, cell.x1, cell.value))
        is_range = bool(columns) and cell.text == "-"
    steps = {(b.day - a.day).days for a, b in pairwise(columns) if a.day and b.day}
    return columns if len(columns) == 1 or steps & {1, 7} else []


def _caption_columns(row: PrintedRow) -> list[Column]:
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
            Column(role or "unknown", " ".join(texts[first : last + 1]), lefts[first], rights[last])
            for role, first, last in split_captions(texts)
        ]
    return columns


def _overlapping(columns: list[Column], other: Column) -> Column | None:
    best = max(columns, key=lambda c: min(c.x1, other.x1) - max(c.x0, other.x0), default=None)
    return best if best and best.x0 < other.x1 and other.x0 < best.x1 else None


def _header(stack: list[PrintedRow]) -> Header | None:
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
    grid = max(map(_grid_columns, sorted(stack, key=lambda row: -row.middle)), key=len)
    if not grid and main.figure_count and any(cell.kind == "date" for cell in main.cells):
        return None  # a letterhead, with values beside its captions
    columns = [column for column in columns if not _overlapping(grid, column)] + grid
    return Header(columns, main.sheet.page.line_height) if _heads_a_table(columns) else None


def _heads_a_table(columns: list[Column]) -> bool:
    roles = {column.role for column in columns} - {"unknown", "other", "network", "line"}
    if "grid" in roles and not roles & {"program", "slot", "length", "days"}:
        return False
    return bool(roles & MONEY_ROLES) and len(roles) >= (2 if "other_money" in roles else 3)


def _join(column: Column, part: Column, *, is_above: bool) -> None:
    """`Spots/` over `Week` is one caption."""
    text = f"{part.text} {column.text}" if is_above else f"{column.text} {part.text}"
    if role := role_of(text):
        column.role, column.text = role, text
    elif column.role == "unknown":
        column.role, column.text = part.role, part.text
