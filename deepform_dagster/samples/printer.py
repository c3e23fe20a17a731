"""The pages of one document as they are drawn, and a record of the values printed on them."""

import io
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from deepform_dagster.samples.style import Style
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value

Align = Literal["left", "center", "right"]

_FONTS = [
    *[("Helvetica", "Helvetica-Bold")] * 3,
    ("Times-Roman", "Times-Bold"),
    ("Courier", "Courier-Bold"),
]
_SHARE_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


class Text(NamedTuple):
    x: float
    y: float
    text: str
    font: str
    size: float


class Area(NamedTuple):
    """A rectangle, or a rule if it has no height."""

    x: float
    y: float
    width: float
    height: float
    is_shaded: bool


class Printer:
    """Collects a document's marks, in points from the top left. `y` is where free space starts."""

    def __init__(self, style: Style, *, is_landscape: bool = False) -> None:
        self.style = style
        self.page_size = (792, 612) if is_landscape else (612, 792)
        self.left: float = style.pick("margin", [40, 22, 28, 34, 50])
        self.right = self.page_size[0] - self.left
        self.width = self.right - self.left
        self.top, self.bottom = 44.0, self.page_size[1] - 50.0
        self.size: float = style.pick("size", [9, 7, 7.5, 8, 8, 8.5, 9.5])
        self.leading = self.size * style.pick("leading", [1.5, 1.25, 1.35, 1.7])
        self._fonts = style.pick("font", _FONTS)
        self.pages: list[list[Text | Area]] = [[]]
        self.pages_before = 0  # in its file, where the page numbers run on
        self.y = self.top
        self.values: dict[str, Value | None] = dict.fromkeys(FIELDS)
        self.line_items: list[Row] = []
        self.continuation: Callable[[], None] | None = None  # draws the top of each later page

    def measure(self, text: str, size: float | None = None, *, bold: bool = True) -> float:
        """Gives a text's width, by default in bold, which is the wider."""
        return _width(text, self._fonts[bold]) * (size or self.size)

    def wrap(self, text: str, width: float, size: float | None = None) -> list[str]:
        return list(simpleSplit(text, self._fonts[True], size or self.size, width + 0.01)) or [""]

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        size: float | None = None,
        bold: bool = False,
        align: Align = "left",
    ) -> None:
        if text:
            size = size or self.size
            x -= _SHARE_LEFT_OF_ANCHOR[align] * self.measure(text, size, bold=bold)
            self.pages[-1].append(Text(x, y + size, text, self._fonts[bold], size))

    def frame(
        self, x: float, y: float, width: float, height: float = 0, *, is_shaded: bool = False
    ) -> None:
        self.pages[-1].append(Area(x, y, width, height, is_shaded))

    def anchor(self, align: Align) -> float:
        return self.left + _SHARE_LEFT_OF_ANCHOR[align] * self.width

    def paragraph(self, text: str, size: float | None = None, *, bold: bool = False) -> None:
        size = size or self.size
        for line in self.wrap(text, self.width, size):
            self.make_room(size * 1.3)
            self.text(self.left, self.y, line, size=size, bold=bold)
            self.y += size * 1.3
        self.y += size * 0.7

    def make_room(self, height: float) -> bool:
        """Starts a new page if this height does not fit, and tells whether it did."""
        is_full = self.y + height > self.bottom
        if is_full:
            self.new_page()
        return is_full

    def new_page(self) -> None:
        self.pages.append([])
        self.y = self.top
        if self.continuation:
            self.continuation()

    def margin_line(self, *, is_at_top: bool) -> float:
        return self.top - 14 if is_at_top else self.bottom + 22

    def stamp(self, text: str, align: Align, y: float) -> None:
        """Prints on every page so far, with `{page}` and `{pages}` filled in."""
        for number, marks in enumerate(self.pages, start=1):
            filled = text.format(page=self.pages_before + number, pages=len(self.pages))
            x = self.anchor(align) - _SHARE_LEFT_OF_ANCHOR[align] * self.measure(filled, bold=False)
            marks.append(Text(x, y, filled, self._fonts[False], self.size))


def pdf_of(sheets: Iterable[Printer]) -> bytes:
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True, pageCompression=0)
    for sheet in sheets:
        for marks in sheet.pages:
            canvas.setPageSize(sheet.page_size)
            _draw(canvas, marks, sheet.page_size[1])
            canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw(canvas: Canvas, marks: list[Text | Area], page_height: float) -> None:
    canvas.setLineWidth(0.5)
    canvas.setFillGray(0.88)
    words = canvas.beginText()
    font = None
    for mark in marks:
        if isinstance(mark, Area):
            bottom = page_height - mark.y - mark.height
            canvas.rect(mark.x, bottom, mark.width, mark.height, fill=mark.is_shaded)
        else:
            if font != (mark.font, mark.size):
                font = (mark.font, mark.size)
                words.setFont(*font)
            words.setTextOrigin(mark.x, page_height - mark.y)
            words.textLine(mark.text)
    canvas.setFillGray(0)
    canvas.drawText(words)


@lru_cache(maxsize=8192)
def _width(text: str, font: str) -> float:
    return float(stringWidth(text, font, 1))
