"""Finds where words begin. PDFium puts no space between columns that touch or overlap.

A seam is a change of text object within a word. Some printers make them in the middle of words,
so a seam parts two words only where the spacing or the letters say so.
"""

import re
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from deepform_dagster.reading import native

# Gaps, in line heights. Letters overhang their neighbors by up to 0.25.
FAR_GAPS = (-0.35, 0.2)
SPACE_GAP = 0.28
EVEN_GAPS = (-0.06, 0.06)
KERNED_CAPITALS_GAP = -0.1
SPACED_LETTERS = 50  # fewer do not show that a page is letter-spaced

OTHER, SMALL, CAPITAL, DIGIT, TRAILING = range(5)
KINDS = np.full(0x10000, OTHER, np.uint8)
KINDS[list(ascii_lowercase.encode())] = SMALL
KINDS[list(ascii_uppercase.encode())] = CAPITAL
KINDS[list(digits.encode())] = DIGIT
KINDS[list(b").,;:/%'")] = TRAILING

# A capitalized word, a date, or the weekdays after a time.
NEW_WORD = re.compile(r"(?<![A-Z])[A-Z][a-z]|(?<=[A-Za-z])\d\d?/\d\d?/|(?<=[APX]M)[-1M][-1T]")


def word_starts(
    text_page: pdfium.PdfTextPage,
    indexes: NDArray[np.intp],
    codes: NDArray[np.uint16],
    cells: NDArray[np.float32],
) -> NDArray[np.intp]:
    """Positions among a page's characters, which come without their spaces."""
    x0, y0, x1, y1 = cells
    height = np.maximum(y1 - y0, 0.01)[1:]
    gap = (x0[1:] - x1[:-1]) / height
    steps_back = x0[:-1] - x0[1:] > height / 4
    is_start = (indexes[1:] - indexes[:-1] > 1) | steps_back | (gap > SPACE_GAP)
    leaves_line = np.abs(y1[1:] - y1[:-1]) > height / 2
    kinds = KINDS.take(codes)
    before, after = kinds[:-1], kinds[1:]
    is_in_word = (before == SMALL) & (after == SMALL)
    if np.count_nonzero(is_start & is_in_word) > max(
        np.count_nonzero(is_in_word) / 2, SPACED_LETTERS
    ):
        # The whole page is letter-spaced, so only a gap unlike the letters' own parts words.
        is_start = leaves_line | (np.abs(gap - np.median(gap[is_in_word])) > FAR_GAPS[1])
        return np.flatnonzero([True, *is_start])
    is_far = (gap < FAR_GAPS[0]) | (gap > FAR_GAPS[1]) | leaves_line
    can_begin = (after != SMALL) & (after != TRAILING)
    is_kerned = (before == CAPITAL) & (after == CAPITAL) & (gap > KERNED_CAPITALS_GAP)
    is_uneven = can_begin & (((gap < EVEN_GAPS[0]) & ~is_kerned) | (gap > EVEN_GAPS[1]))
    changes_kind = can_begin & (before != after) & (before != OTHER) & (before != TRAILING)
    seams = np.flatnonzero((is_far | is_uneven | changes_kind) & ~is_start)

    def objects(offset: int) -> NDArray[np.object_]:
        return native.character_objects(text_page, indexes[seams] + offset)

    seams = seams[objects(0) != objects(1)]
    is_start[seams] = is_far[seams]
    # Where every letter is an object of its own, a seam says nothing.
    seams = seams[(objects(-1) == objects(0)) | (objects(1) == objects(2))]
    if len(seams):
        text = codes.tobytes().decode("utf-16-le")
        is_new_word = [NEW_WORD.match(text, seam + 1) is not None for seam in seams.tolist()]
        is_start[seams] |= is_uneven[seams] | np.array(is_new_word)
    return np.concatenate([[0], np.flatnonzero(is_start) + 1])
