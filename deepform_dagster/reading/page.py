"""A page of tokens: what reading produces and everything after it consumes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Of the line's height. A space is about 0.25 and the narrowest gap between columns about 0.6.
PHRASE_GAP = 0.6
TYPEWRITER_PITCH = 0.57  # of the line's height; other type's letters average about 0.45


class Box(NamedTuple):
    """In points, from the upright page's top left."""

    x0: float
    y0: float
    x1: float
    y1: float

    def __str__(self) -> str:
        return f"{self.x0:.1f} {self.y0:.1f} {self.x1:.1f} {self.y1:.1f}"

    @classmethod
    def parse(cls, text: str) -> "Box":
        return cls(*map(float, text.split()))


@dataclass(eq=False)
class Page:
    """The words of one printed phrase are consecutive, left to right; phrases come in any order.

    A box spans its line's height, not only its own ink, so words on a line have like boxes.
    """

    number: int  # from 1
    width: float  # of the upright page, in points
    height: float
    words: list[str]  # none is empty or holds white space
    boxes: NDArray[np.float32]  # a Box for each word
    confidences: NDArray[np.float32]  # for each word, 0 to 1; 1 in a text layer
    is_ocr: bool = False
    angle: float = 0.0  # degrees clockwise that turn the page as displayed upright
    error: str | None = None  # why the page could not be read in full
    pdf: bytes | Path | None = field(default=None, repr=False)  # for models that see its picture

    @cached_property
    def is_scan(self) -> bool:
        """Most of its words come from OCR, and not only those in a picture on it."""
        return self.is_ocr and 2 * int((self.confidences == 1).sum()) <= len(self.words)

    @cached_property
    def line_height(self) -> float:
        """The usual height of a word: the unit for distances that must not depend on scale."""
        heights = np.sort(self.boxes[:, 3] - self.boxes[:, 1])
        return max(float(heights[len(heights) // 2]), 1.0) if self.words else 1.0

    @cached_property
    def phrase_starts(self) -> NDArray[np.intp]:
        """The first word of each run of words that only spaces separate."""
        x0, y0, x1, y1 = self.boxes.T
        height = np.maximum(y1 - y0, 1.0)[1:]
        gaps = (x0[1:] - x1[:-1]) / height
        is_on_line = (np.abs(np.diff(y0 + y1)) <= 0.8 * height) & (gaps >= -0.3)
        # A typewriter's spaces are as wide as its letters, and wider than other type's gaps.
        widths, lengths = x1 - x0, np.fromiter(map(len, self.words), np.float32, len(self.words))
        pitch = (widths[1:] + widths[:-1]) / (lengths[1:] + lengths[:-1]) / height
        is_typewritten = (pitch > TYPEWRITER_PITCH) & (lengths[1:] + lengths[:-1] > 4)
        is_start = np.ones(len(self.words), dtype=bool)
        is_start[1:] = ~is_on_line | (gaps > np.where(is_typewritten, 1.7 * pitch, PHRASE_GAP))
        return np.flatnonzero(is_start)

    @cached_property
    def rows(self) -> list[list[int]]:
        """The indexes of the words on each printed row, top to bottom and left to right."""
        if not self.words:
            return []
        middles = (self.boxes[:, 1] + self.boxes[:, 3]) / 2
        downward = np.argsort(middles, kind="stable")
        is_new_row = np.diff(middles[downward], prepend=-np.inf) > 0.35 * self.line_height
        order = downward[np.lexsort((self.boxes[downward, 0], np.cumsum(is_new_row)))].tolist()
        starts = np.flatnonzero(is_new_row).tolist()
        return [order[a:b] for a, b in zip(starts, [*starts[1:], len(order)], strict=True)]

    def box_around(self, indexes: list[int]) -> Box:
        x0, y0, x1, y1 = zip(*self.boxes[indexes].tolist(), strict=True)
        return Box(min(x0), min(y0), max(x1), max(y1))


def with_pdf(pages: list[Page], pdf: bytes | Path) -> list[Page]:
    return [replace(page, pdf=pdf) for page in pages]
