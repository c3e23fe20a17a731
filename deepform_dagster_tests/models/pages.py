"""Pages typed as text, a character to a column."""

import re

import numpy as np

from deepform_dagster.reading.page import Page


def page_of(text, *, pitch=4.5, number=1, doubtful=None):
    """With `doubtful` words, it is a scan on which OCR was unsure of those."""
    found = [
        (word.group(), (word.start() * pitch, 12 * row, word.end() * pitch, 12 * row + 10))
        for row, line in enumerate(text.splitlines())
        for word in re.finditer(r"\S+", line)
    ]
    words = [word for word, _ in found]
    sure = [1 if doubtful is None else 0.5 if word in doubtful else 0.99 for word in words]
    boxes = np.array([box for _, box in found], np.float32).reshape(-1, 4)
    return Page(number, 612, 792, words, boxes, np.array(sure, np.float32), doubtful is not None)
