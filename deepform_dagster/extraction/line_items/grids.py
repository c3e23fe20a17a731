"""Finds a grid's columns: captions that are dates, numbered weeks or bare days of the month."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from deepform_dagster.extraction.line_items.captions import role_of
from deepform_dagster.extraction.line_items.days import DAY_NAME
from deepform_dagster.extraction.line_items.flight import Numbered, days_from
from deepform_dagster.extraction.line_items.headers import ScheduleColumn
from deepform_dagster.extraction.line_items.rows import PrintedRow
from deepform_dagster.values import parse_day_without_year

_STEPS = {1, 7, 8, 14, 15, 21, 22}  # in days; a date with no year has a leap day
_WEEK = re.compile(r"(?:w|wks?|weeks?)[.#]*", re.IGNORECASE)
_LABEL = re.compile(rf"{_WEEK.pattern}|{DAY_NAME}\.?", re.IGNORECASE)
_NUMBERED = re.compile(rf"({_LABEL.pattern})?#?(\d\d?)(?:st|nd|rd|th)?", re.IGNORECASE)


def dated_columns(row: PrintedRow) -> list[ScheduleColumn]:
    """Gives the dates that are captions. Of a range, `2/3-2/9`, the first stands for both."""
    columns: list[ScheduleColumn] = []
    days: list[date] = []
    is_range = False
    for cell in row.cells if row.figure_count and row.may_have_date else ():
        if cell.kind in ("date", "day") and columns and (is_range or cell.text[0] == "-"):
            columns[-1].x1 = cell.x1
        elif cell.kind in ("date", "day"):
            columns.append(ScheduleColumn("grid", cell.text, cell.x0, cell.x1, cell.value))
            days.append(cell.value)
        is_range = cell.text == "-"
    steps = {(b - a).days for a, b in pairwise(days)}
    return columns if len(columns) == 1 or steps & _STEPS else []


def numbered_columns(row: PrintedRow, stack: list[PrintedRow]) -> list[ScheduleColumn]:
    """Gives the captions that count on: `Wk 1` to `Wk 3`, `Mo 5` to `Su 11`, or `10 17 24`."""
    sheet, words = row.sheet, row.sheet.page.words
    columns, numbers, labels = [], [], []
    for word in row.words if row.figure_count else ():
        if match := _NUMBERED.fullmatch(words[word]):
            has_label = word not in sheet.phrase_end and _LABEL.fullmatch(words[word - 1])
            first = word - bool(has_label and not match[1])
            columns.append(ScheduleColumn("grid", match[0], sheet.x0[first], sheet.x1[word]))
            labels.append(words[first] if first < word else match[1] or "")
            numbers.append(int(match[2]))
    if not columns or len(numbers) < row.figure_count - 1:
        return []
    left, right = columns[0].x0 - sheet.page.line_height, columns[-1].x1
    above = (word for other in stack if other.middle < row.middle for word in other.words)
    titles = [words[word] for word in above if sheet.x1[word] > left and sheet.x0[word] < right]
    days = _days_meant(numbers, titles, [*filter(None, labels)])
    for column, day in zip(columns, days, strict=False):
        column.day = day
    return columns if len(days) == len(columns) else []


def _days_meant(
    numbers: list[int], titles: list[str], labels: list[str]
) -> Sequence[date | Numbered]:
    """Reads a grid's numbers by the words above them, or by those beside them."""
    months = (title for title in titles if role_of(title) == "month")
    named = (parse_day_without_year(f"{m} {n}") for m, n in zip(months, numbers, strict=False))
    if days := [day for day in named if day]:
        return days if len(days) == len(numbers) else days_from(days[0], numbers)
    step = min((b - a for a, b in pairwise(numbers) if b > a), default=0)
    is_week = step == 1 and bool(labels or titles) and all(map(_WEEK.fullmatch, labels or titles))
    return [Numbered(number, is_week) for number in numbers] if step in (1, 7, 14) else []
