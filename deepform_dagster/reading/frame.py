"""Converts between a PDF's own coordinates and points from the upright page's top left."""

import math
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfMatrix

from deepform_dagster.reading.page import Box

Rect = tuple[float, float, float, float]  # left, bottom, right, top, in the PDF's coordinates


class Frame(NamedTuple):
    width: float
    height: float
    matrix: PdfMatrix  # from the PDF's coordinates

    @classmethod
    def of(cls, pdf_page: pdfium.PdfPage, angle: float = 0.0) -> "Frame":
        """The page as displayed, then turned clockwise as `deskew.turn` turns its picture."""
        left, bottom, right, top = pdf_page.get_bbox()
        degrees = pdf_page.get_rotation() + angle
        width, height = right - left, top - bottom
        if round(degrees / 90) % 2:
            width, height = height, width
        cos, sin = (round(f(math.radians(degrees)), 12) for f in (math.cos, math.sin))
        x, y = (left + right) / 2, (bottom + top) / 2
        shift = width / 2 - cos * x - sin * y, height / 2 - sin * x + cos * y
        return cls(width, height, PdfMatrix(cos, sin, sin, -cos, *shift))

    @property
    def inverse(self) -> PdfMatrix:
        a, b, c, d, e, f = self.matrix.get()  # a reflection, which undoes itself
        return PdfMatrix(a, b, c, d, -a * e - c * f, -b * e - d * f)

    def to(self, other: "Frame") -> PdfMatrix:
        """From this frame's points to those of the same page turned another way."""
        return self.inverse.multiply(other.matrix)

    def box(self, rect: Rect) -> Box:
        """The part of the page that `rect` covers."""
        x0, y0, x1, y1 = self.matrix.on_rect(*rect)
        x0, x1 = (min(max(x, 0.0), self.width) for x in (x0, x1))
        y0, y1 = (min(max(y, 0.0), self.height) for y in (y0, y1))
        return Box(x0, y0, x1, y1)

    def cells(self, rects: NDArray[np.float32]) -> NDArray[np.float32]:
        """Rows of x0, y0, x1, y1 for upright things, from rows of the rects drawn around them."""
        cos, sin, _, _, shift_x, shift_y = self.matrix.get()
        left, top, right, bottom = rects
        if (cos, sin) == (1, 0):
            return np.array([left + shift_x, shift_y - top, right + shift_x, shift_y - bottom])
        x, y = (left + right) / 2, (top + bottom) / 2
        x, y = cos * x + sin * y + shift_x, sin * x - cos * y + shift_y
        across, down = right - left, top - bottom
        stretch = 2 * (cos * cos - sin * sin)
        half_width = np.abs((across * abs(cos) - down * abs(sin)) / stretch)
        half_height = np.abs((down * abs(cos) - across * abs(sin)) / stretch)
        return np.array([x - half_width, y - half_height, x + half_width, y + half_height])
