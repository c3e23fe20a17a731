"""A table that fits the page's width and runs on over pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from deepform_dagster.samples.printer import Printer
from deepform_dagster.schema.table import Row

_NUMERIC = frozenset({"spots", "per_week", "weeks", "rate", "amount", "charge", "rating", "net"})


@dataclass(frozen=True)
class GridRow:
    cells: Mapping[str, str]
    items: Sequence[Row] = ()  # the line items that it prints
    is_bold: bool = False


def draw_grid(
    sheet: Printer, headings: Mapping[str, str], rows: Sequence[GridRow], *, share: float = 1.0
) -> None:
    """`headings` has the columns in order, by name; `share` is of the page's width."""
    grid = _Grid(sheet, headings, rows, share)
    sheet.make_room(grid.row_height * 4)
    grid.draw_headings()
    for row in rows:
        if sheet.make_room(grid.row_height) and sheet.style.usually("repeat headings", 0.85):
            grid.draw_headings()
        grid.draw_row(row)
    sheet.y += sheet.leading


class _Grid:
    def __init__(
        self, sheet: Printer, headings: Mapping[str, str], rows: Sequence[GridRow], share: float
    ) -> None:
        self.sheet, style = sheet, sheet.style
        is_stacked = style.sometimes("stacked headings", 0.5)
        self.headings = {name: text.split(" ", is_stacked) for name, text in headings.items()}
        columns = [
            {*lines, *(row.cells.get(name, "") for row in rows)}
            for name, lines in self.headings.items()
        ]
        ems = [1.1 + max(sheet.measure(text, 1) for text in column) for column in columns]
        self.width = min(sheet.width, max(sheet.width * share, sum(ems) * sheet.size))
        self.size = min(sheet.size, self.width / sum(ems))
        slack = (self.width - sum(ems) * self.size) / len(ems)
        edges = accumulate((em * self.size + slack for em in ems), initial=sheet.left)
        self.spans = dict(zip(headings, pairwise(edges), strict=True))
        self.row_height = self.size * style.pick("row height", [1.6, 1.3, 1.45, 2.1])
        rulings = ["shaded", "heading", "heading", "rows", "cells", "none"]
        self.ruling = style.pick("table ruling", rulings)

    def draw_headings(self) -> None:
        sheet, depth = self.sheet, max(map(len, self.headings.values()))
        if self.ruling != "none":
            height = depth * self.size * 1.2 + 4
            sheet.frame(
                sheet.left, sheet.y - 1, self.width, height, is_shaded=self.ruling == "shaded"
            )
        for level in range(depth):
            cells = {
                name: "".join(lines[level : level + 1]) for name, lines in self.headings.items()
            }
            self._draw_cells(cells, is_bold=True)
            sheet.y += self.size * 1.2
        sheet.y += 4

    def draw_row(self, row: GridRow) -> None:
        sheet = self.sheet
        self._draw_cells(row.cells, is_bold=row.is_bold)
        if self.ruling == "cells":
            for left, right in self.spans.values():
                sheet.frame(left, sheet.y - 1, right - left, self.row_height)
        elif self.ruling == "rows" or (row.is_bold and self.ruling != "none"):
            sheet.frame(sheet.left, sheet.y - 1, self.width)
        sheet.line_items += [{**item, "page": len(sheet.pages)} for item in row.items]
        sheet.y += self.row_height

    def _draw_cells(self, cells: Mapping[str, str], *, is_bold: bool) -> None:
        sheet, size = self.sheet, self.size
        for name, (left, right) in self.spans.items():
            text = cells.get(name, "")
            if name.split()[0] in _NUMERIC:
                sheet.text(right - size / 2, sheet.y, text, size=size, bold=is_bold, align="right")
            elif name[0].isdigit():  # a day or week of a calendar
                sheet.text(
                    (left + right) / 2, sheet.y, text, size=size, bold=is_bold, align="center"
                )
            else:
                sheet.text(left + size / 2, sheet.y, text, size=size, bold=is_bold)
