"""Finding the phrases on a level page: runs of words between column gaps and table rules.

Rules are erased only from the mask that places the phrases. The recogniser sees the page with its
rules, so a character that touches one loses nothing.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.ink import Boxes, blob_boxes, ink_mask, kernel

# Lengths are in text heights: the height of the page's usual capital letter.
MARK = 0.45  # anything lower is punctuation or a speck
TALLEST = 6.0
WORD_GAP = 0.95
POINT_GAP = 1.7  # a typewriter gives a decimal point as much room as a digit

TINY_DOT, FULL_STOP = 1, 2


@dataclass(slots=True)
class _Run:
    x0: int
    y0: int
    x1: int
    y1: int
    is_mark: bool


def find_phrases(ink: Image, text_height: float) -> Boxes:
    mask = ink_mask(ink)
    across, down = _rules(mask, text_height)
    mask = np.asarray(cv2.subtract(mask, cv2.bitwise_or(across, down)))
    dots = _take_dots(mask, text_height)
    words = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, kernel(0.3 * text_height, 1))
    blobs = [
        part
        for box in blob_boxes(np.asarray(cv2.subtract(words, down))).tolist()
        for part in _split_lines(mask, box, text_height)
        if part[3] - part[1] < TALLEST * text_height and not _is_shred(ink, part, text_height)
    ]
    runs = _join(sorted(blobs), down, mask | dots, text_height)
    boxes = [_with_punctuation(run, dots) for run in runs if not run.is_mark]
    return np.array(boxes, np.int32).reshape(-1, 4)


def _rules(mask: Image, text_height: float) -> tuple[Image, Image]:
    """Masks of the horizontal and the vertical rules."""
    long = cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(2.8 * text_height, 1))
    across: Image = np.asarray(cv2.dilate(long, kernel(5, 3)))
    down: Image = np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(1, 1.55 * text_height)))
    for x0, y0, x1, y1 in blob_boxes(down).tolist():
        # A short one is a cell's side if it runs from rule to rule, or else a large letter's stem.
        is_cell_side = across[y0 : y0 + 3, x0:x1].any() and across[y1 - 3 : y1, x0:x1].any()
        if y1 - y0 < 3.2 * text_height and not is_cell_side:
            down[y0:y1, x0:x1] = 0
    return across, np.asarray(cv2.dilate(down, kernel(3, 5)))


def _take_dots(mask: Image, text_height: float) -> Image:
    """Moves specks, full stops and colons to a mask of their own, so that dither joins nothing."""
    dots = np.zeros(mask.shape, np.uint8)
    boxes = blob_boxes(mask)
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    is_speck = (height <= 0.27 * text_height) & (width <= 0.22 * text_height)
    for x0, y0, x1, y1 in boxes[is_speck].tolist():
        dots[y0:y1, x0:x1] = FULL_STOP if x1 - x0 + y1 - y0 > 0.3 * text_height else TINY_DOT
        mask[y0:y1, x0:x1] = 0
    return dots


def _with_punctuation(run: _Run, dots: Image) -> tuple[int, int, int, int]:
    reach = round(0.4 * (run.y1 - run.y0))
    rows = dots[run.y0 + reach // 2 : run.y1]
    before, after = rows[:, max(run.x0 - reach, 0) : run.x0], rows[:, run.x1 : run.x1 + reach]
    return run.x0 - _overhang(before[:, ::-1]), run.y0, run.x1 + _overhang(after), run.y1


def _overhang(beside: Image) -> int:
    """How far out a full stop or a colon reaches. One tiny dot alone is dirt."""
    rows, columns = beside.nonzero()
    if len(rows) and (beside.max() == FULL_STOP or rows[-1] - rows[0] > len(beside) / 3):
        return int(columns.max()) + 1
    return 0


def _is_shred(ink: Image, box: list[int], text_height: float) -> bool:
    """Whether this is a piece of a broken vertical rule: thin, and continued above and below."""
    x0, y0, x1, y1 = box
    if x1 - x0 > 0.4 * text_height or y1 - y0 < MARK * text_height:
        return False
    reach = round(1.5 * text_height)
    is_inked = ink[max(y0 - reach, 0) : y1 + reach, x0:x1].max(axis=1) > 25
    is_stroke = x1 - x0 <= 0.27 * text_height
    return bool(is_inked.mean() > (0.7 if is_stroke else 0.88)) or (
        is_stroke and y1 - y0 > 1.5 * text_height
    )


def _split_lines(mask: Image, box: list[int], text_height: float) -> Iterator[list[int]]:
    """Words of two lines that touch, parted at the thin neck between them."""
    x0, y0, x1, y1 = box
    least = max(round(0.65 * text_height), 1)
    if y1 - y0 > max(1.7 * text_height, 2 * least) and x1 - x0 > text_height:
        rows = np.count_nonzero(mask[y0:y1, x0:x1], axis=1)
        neck = least + int(rows[least:-least].argmin())
        if rows[neck] < 0.25 * min(rows[:neck].max(), rows[neck:].max()):
            for top, bottom in ((y0, y0 + neck), (y0 + neck + 1, y1)):
                x, y, width, height = cv2.boundingRect(mask[top:bottom, x0:x1])
                part = [x0 + x, top + y, x0 + x + width, top + y + height]
                yield from _split_lines(mask, part, text_height)
            return
    yield box


def _join(blobs: list[list[int]], down: Image, mask: Image, text_height: float) -> list[_Run]:
    """Sweeps left to right, adding each blob to the run that it continues."""
    runs: list[_Run] = []
    by_row: defaultdict[int, list[_Run]] = defaultdict(list)
    for x0, y0, x1, y1 in blobs:
        blob = _Run(x0, y0, x1, y1, y1 - y0 < MARK * text_height)
        row = int((y0 + y1) / 2 / text_height)
        near = (run for r in (row, row - 1, row + 1) for run in by_row[r][:-4:-1])
        reach = x0 - TALLEST * text_height
        fitting = [r for r in near if r.x1 > reach and _continues(r, blob, down, mask, text_height)]
        if not fitting:
            runs.append(blob)
            by_row[row].append(blob)
            continue
        run = min(fitting, key=lambda run: run.is_mark)
        run.x1 = max(run.x1, x1)
        if run.is_mark:
            run.y0, run.y1, run.is_mark = y0, y1, blob.is_mark
        elif not blob.is_mark:
            run.y0, run.y1 = min(run.y0, y0), max(run.y1, y1)
    return runs


def _continues(run: _Run, blob: _Run, down: Image, mask: Image, text_height: float) -> bool:
    low, high = sorted((run.y1 - run.y0, blob.y1 - blob.y0))
    gap = blob.x0 - run.x1
    size = min(max(low, text_height), max(high, 0.7 * text_height))
    if gap > POINT_GAP * size or (gap > WORD_GAP * size and not _has_point(run, blob, mask)):
        return False
    overlap = min(run.y1, blob.y1) - max(run.y0, blob.y0)
    if overlap < 0.6 * low:
        return False
    if run.is_mark or blob.is_mark:
        mark, other = (run, blob) if run.is_mark else (blob, run)
        is_rule = (
            mark.x1 - mark.x0 > text_height and not other.y0 < mark.y0 < mark.y1 < other.y1 - 2
        )
        if is_rule and not other.is_mark:
            return False
    elif high > 2.0 * low and high > 1.6 * text_height:  # handwriting or a logo beside print
        return False
    return gap <= 0 or not down[(blob.y0 + blob.y1) // 2, run.x1 : blob.x0].any()


def _has_point(run: _Run, blob: _Run, mask: Image) -> bool:
    """Whether a point or a comma lies on the line, midway between them."""
    rise, margin = (blob.y1 - blob.y0) // 4, (blob.x0 - run.x1) // 4
    return bool(mask[blob.y1 - rise : blob.y1 + rise, run.x1 + margin : blob.x0 - margin].any())
