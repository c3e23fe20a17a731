"""Takes words off a page, and puts together words that were read in different ways."""

from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.page import Box, Page


def blank_page(number: int, width: float, height: float) -> Page:
    return Page(number, width, height, [], np.empty((0, 4), np.float32), np.empty(0, np.float32))


def keep_words(page: Page, is_kept: NDArray[np.bool_]) -> Page:
    words = list(compress(page.words, is_kept))
    return replace(
        page, words=words, boxes=page.boxes[is_kept], confidences=page.confidences[is_kept]
    )


def has_word_in(page: Page, box: Box) -> bool:
    middles = (page.boxes[:, :2] + page.boxes[:, 2:]) / 2
    return bool(((middles > box[:2]) & (middles < box[2:])).all(axis=1).any())


def merge_words(exact: Page, other: Page) -> Page:
    """Adds the words of `other` that do not lie on a word of `exact`."""
    if not other.words:
        return exact
    x0, y0, x1, y1 = exact.boxes.T
    middles = (other.boxes[:, :2] + other.boxes[:, 2:]) / 2
    is_new = [not ((x0 < x) & (x < x1) & (y0 < y) & (y < y1)).any() for x, y in middles.tolist()]
    other = keep_words(other, np.array(is_new))
    return replace(
        exact,
        words=exact.words + other.words,
        boxes=np.concatenate([exact.boxes, other.boxes]),
        confidences=np.concatenate([exact.confidences, other.confidences]),
        is_ocr=exact.is_ocr or other.is_ocr,
    )
