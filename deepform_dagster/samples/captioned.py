"""Values with captions, arranged in the ways that forms arrange them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil

from deepform_dagster.samples.printer import Printer
from deepform_dagster.values import Value


@dataclass(frozen=True)
class CaptionedValue:
    caption: str
    text: str
    values: Mapping[str, Value | None] = field(default_factory=dict)  # the fields that it prints
    wraps: bool = False


def draw_entries(
    sheet: Printer, entries: Sequence[CaptionedValue], left: float, right: float
) -> None:
    arrangement = sheet.style.pick("arrangement", ["beside"] * 5 + ["above"] * 3 + ["running"])
    if arrangement == "beside":
        draw_beside(sheet, entries, left, right, sheet.style.pick("columns", [2, 1, 2, 3, 3, 4]))
    elif arrangement == "above":
        draw_above(sheet, entries, left, right)
    else:
        draw_running(sheet, entries, left, right)


def draw_beside(
    sheet: Printer, entries: Sequence[CaptionedValue], left: float, right: float, most_columns: int
) -> None:
    """Draws captions to the left of their values, in as many columns as fit."""
    for count in range(most_columns, 0, -1):
        height = ceil(len(entries) / count)
        columns = [entries[start : start + height] for start in range(0, len(entries), height)]
        widths = [_tab(sheet, column) + _widest_value(sheet, column) + 14 for column in columns]
        if sum(widths) <= right - left:
            break
    slack = (right - left - sum(widths)) / len(columns)
    top = bottom = sheet.y
    for column, width in zip(columns, widths, strict=True):
        sheet.y = top
        _draw_column(sheet, column, left, width + slack - 6)
        bottom = max(bottom, sheet.y)
        left += width + slack
    sheet.y = bottom + sheet.leading


def _draw_column(
    sheet: Printer, entries: Sequence[CaptionedValue], left: float, width: float
) -> None:
    style, top, tab = sheet.style, sheet.y, _tab(sheet, entries)
    alignment = style.pick("caption alignment", ["tabbed", "tabbed", "right", "close"])
    ruling = style.pick("ruling", ["none", "none", "none", "cells", "underline", "outline"])
    for entry in entries:
        caption = _caption(sheet, entry)
        caption_width = sheet.measure(caption, bold=_has_bold_captions(sheet)) + sheet.size * 0.45
        indent = caption_width if alignment == "close" else tab
        lines = _lines(sheet, entry, min(width - indent - 4, _wrap_width(sheet)))
        x = left + 2 + (tab - caption_width if alignment == "right" else 0)
        sheet.text(x, sheet.y, caption, bold=_has_bold_captions(sheet))
        height = _draw_value(sheet, entry, lines, left + 2 + indent, sheet.y)
        if ruling == "cells":
            sheet.frame(left, sheet.y, width, height)
        elif ruling == "underline":
            sheet.frame(left + indent, sheet.y + height, width - indent)
        sheet.y += height
    if ruling == "outline":
        sheet.frame(left, top - 2, width, sheet.y - top + 4)


def draw_above(
    sheet: Printer, entries: Sequence[CaptionedValue], left: float, right: float
) -> None:
    """Draws rows of cells, each with its caption over its value."""
    style = sheet.style
    ruling = style.pick("cell ruling", ["cells", "cells", "shaded", "none"])
    caption_size = sheet.size * style.pick("caption size", [1, 0.85])
    widths = [
        max(sheet.measure(entry.caption), _widest_value(sheet, [entry])) + 12 for entry in entries
    ]
    for row in _rows(widths, right - left, style.pick("cells in a row", [4, 3, 5, 8])):
        stretch = (right - left) / sum(widths[index] for index in row)
        lines = {i: _lines(sheet, entries[i], widths[i] * stretch - 12) for i in row}
        height = sheet.leading * 2 + sheet.size * 1.15 * (max(map(len, lines.values())) - 1) + 2
        x = left
        for index in row:
            entry, width = entries[index], widths[index] * stretch
            if ruling != "none":
                sheet.frame(x, sheet.y, width, height)
            if ruling == "shaded":
                sheet.frame(x, sheet.y, width, sheet.leading, is_shaded=True)
            is_bold = _has_bold_captions(sheet)
            sheet.text(x + 3, sheet.y, entry.caption, size=caption_size, bold=is_bold)
            _draw_value(sheet, entry, lines[index], x + 3, sheet.y + sheet.leading)
            x += width
        sheet.y += height + (4 if ruling == "none" else 0)
    sheet.y += sheet.leading


def draw_running(
    sheet: Printer, entries: Sequence[CaptionedValue], left: float, right: float
) -> None:
    """Draws the entries one after another along the line, as a teletype prints them."""
    widths = [
        sheet.measure(f"{_caption(sheet, entry)} {entry.text}") + sheet.size * 2.5
        for entry in entries
    ]
    for row in _rows(widths, right - left, 4):
        x, height = left, 0.0
        for index in row:
            entry = entries[index]
            caption, is_bold = _caption(sheet, entry), _has_bold_captions(sheet)
            sheet.text(x, sheet.y, caption, bold=is_bold)
            start = x + sheet.measure(caption + " ", bold=is_bold)
            lines = _lines(sheet, entry, right - start)
            height = max(height, _draw_value(sheet, entry, lines, start, sheet.y))
            x += widths[index]
        sheet.y += height
    sheet.y += sheet.leading


def draw_stack(sheet: Printer, entries: Sequence[CaptionedValue]) -> None:
    """Draws sums, one under another, with their last digits in line."""
    sheet.make_room(sheet.leading * len(entries))
    width = (
        _tab(sheet, entries) + _widest_value(sheet, entries) + sheet.style.pick("gap", [24, 4, 70])
    )
    left = sheet.right - width if sheet.style.usually("sums at right", 0.75) else sheet.left
    for entry in entries:
        sheet.text(left, sheet.y, _caption(sheet, entry), bold=_has_bold_captions(sheet))
        sheet.text(left + width - 3, sheet.y, entry.text, align="right")
        sheet.values.update(entry.values)
        sheet.y += sheet.leading
    sheet.y += sheet.leading


def _rows(widths: list[float], room: float, most: int) -> list[list[int]]:
    rows: list[list[int]] = []
    for index, width in enumerate(widths):
        if not rows or len(rows[-1]) == most or sum(widths[i] for i in rows[-1]) + width > room:
            rows.append([])
        rows[-1].append(index)
    return rows


def _draw_value(
    sheet: Printer, entry: CaptionedValue, lines: list[str], x: float, y: float
) -> float:
    """Draws a value, and gives the height that it took."""
    is_bold = not _has_bold_captions(sheet) and sheet.style.usually("bold values", 0.5)
    for number, line in enumerate(lines):
        sheet.text(x, y + number * sheet.size * 1.15, line, bold=is_bold)
    sheet.values.update(entry.values)
    return sheet.leading + (len(lines) - 1) * sheet.size * 1.15


def _lines(sheet: Printer, entry: CaptionedValue, width: float) -> list[str]:
    return sheet.wrap(entry.text, width) if entry.wraps else [entry.text]


def _caption(sheet: Printer, entry: CaptionedValue) -> str:
    return entry.caption and entry.caption + sheet.style.colon


def _has_bold_captions(sheet: Printer) -> bool:
    return sheet.style.usually("bold captions", 0.55)


def _wrap_width(sheet: Printer) -> float:
    return sheet.size * sheet.style.pick("wrap at", [40, 13, 17, 22, 40])


def _tab(sheet: Printer, entries: Sequence[CaptionedValue]) -> float:
    widest = max(sheet.measure(_caption(sheet, entry)) for entry in entries)
    return widest + sheet.size * sheet.style.pick("tab", [1, 1, 2, 4])


def _widest_value(sheet: Printer, entries: Sequence[CaptionedValue]) -> float:
    lines = (line for entry in entries for line in _lines(sheet, entry, _wrap_width(sheet)))
    return max(map(sheet.measure, lines))
