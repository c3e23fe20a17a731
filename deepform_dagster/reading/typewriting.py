"""Puts together the figures that OCR breaks up: `2440 0 0` is 2440.00 and `9/1 4` is 9/14."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.page import Page
from deepform_dagster.reading.words import keep_words

# In line heights. A typewriter's space is as wide as a letter, so a narrower gap is no space.
NARROW_GAP = 0.4
LETTER_GAP = 1.05
WIDE_LETTERS = 0.53  # the median on a page; other type stays under 0.5 or so
_BROKEN_FIGURE = re.compile(r"(?:\S*[\d/]|O|\S*\d[.,]) (?:[\d/]\S*|O|[.,]\d\S*)")
_LOOSE_CENTS = re.compile(r"\$?[\d,]{2,}\d\. \d\d-?")
_LOST_POINT = re.compile(r"\$?[\d,]*\d\d [0O]{2}-?")


def with_whole_figures(page: Page) -> Page:
    if not page.words:
        return page
    if _is_typewritten(page):
        page = _joined(page, NARROW_GAP, _BROKEN_FIGURE, "")
    return _joined(_joined(page, LETTER_GAP, _LOOSE_CENTS, ""), LETTER_GAP, _LOST_POINT, ".")


def _is_typewritten(page: Page) -> bool:
    pitches = (page.boxes[:, 2] - page.boxes[:, 0]) / [len(word) for word in page.words]
    return bool(np.median(pitches) > WIDE_LETTERS * page.line_height)


def _gaps(page: Page) -> NDArray[np.float32]:
    """From each word to the next, or infinity if that is not further along its row."""
    x0, y0, x1, y1 = page.boxes.T / page.line_height
    gaps = x0[1:] - x1[:-1]
    is_on_row = (np.abs(np.diff(y0 + y1)) < 1) & (gaps >= 0)
    return np.where(is_on_row, gaps, np.inf)


def _joined(page: Page, widest: float, pair: re.Pattern[str], mark: str) -> Page:
    words, boxes, confidences = list(page.words), page.boxes.copy(), page.confidences.copy()
    for left in np.flatnonzero(_gaps(page) < widest).tolist():
        right = left + 1
        if pair.fullmatch(f"{words[left]} {words[right]}"):
            words[left], words[right] = "", words[left] + mark + words[right]
            boxes[right, 0] = boxes[left, 0]
            confidences[right] = min(confidences[left], confidences[right])
    if all(words):
        return page
    joined = replace(page, words=words, boxes=boxes, confidences=confidences)
    return keep_words(joined, np.array(words) != "")
