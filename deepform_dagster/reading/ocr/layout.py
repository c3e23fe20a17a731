"""Finds the phrases on a level page: runs of words between column gaps and table rules.

Rules are erased only from the mask that places the phrases. The recognizer sees the page with its
rules, so a character that touches one loses nothing.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.ink import Boxes, blob_boxes, ink_masks, kernel

# Lengths are in text heights: the height of the page's usual capital letter.
MARK = 0.45  # anything lower is punctuation or a speck
TALLEST = 6.0
WORD_GAP = 1.0
POINT_GAP = 1.7  # a typewriter gives a decimal point as much room as a digit


@dataclass(slots=True)
class _Run:
    x0: int
    y0: int
    x1: int
    y1: int
    is_mark: bool


def find_phrases(ink: Image, text_height: float) -> Boxes:
    """Boxes are in the page's pixels. The masks here have one column for two of those."""
    mask, solid = ink_masks(ink)
    across, down = _rules(mask, solid, text_height)
    mask = np.asarray(cv2.subtract(mask, cv2.bitwise_or(across, down)))
    strokes = _without_dots(mask, text_height)
    words = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, kernel(0.15 * text_height, 1))
    blobs = _blobs(np.asarray(cv2.subtract(words, down)), strokes, ink, text_height)
    runs = [run for run in _join(blobs, down, mask, text_height) if not run.is_mark]
    dots = np.asarray(cv2.subtract(mask, strokes), np.uint8)
    boxes = [_with_punctuation(run, dots) for run in runs]
    return np.array(boxes, np.int32).reshape(-1, 4)


def _opened(mask: Image, width: float, height: float) -> Image:
    """Only the parts into which a box of that size fits."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(width, height)))


def _rules(mask: Image, solid: Image, text_height: float) -> tuple[Image, Image]:
    """Masks of the horizontal and the vertical rules."""
    across: Image = np.asarray(cv2.dilate(_opened(solid, 1.4 * text_height, 1), kernel(3, 3)))
    down = _opened(mask, 1, 1.55 * text_height)
    for x0, y0, x1, y1 in blob_boxes(down).tolist():
        # A short one is a cell's side if it runs from rule to rule, or else a large letter's stem.
        if y1 - y0 < 3.2 * text_height and not (
            across[y0 : y0 + 3, x0:x1].any() and across[y1 - 3 : y1, x0:x1].any()
        ):
            down[y0:y1, x0:x1] = 0
    return across, np.asarray(cv2.dilate(down, kernel(3, 5)))


def _without_dots(mask: Image, text_height: float) -> Image:
    """Less its specks, full stops and colons, so that dither joins nothing."""
    leaning = cv2.dilate(mask, np.ones((1, 2), np.uint8))  # so that a slanted stroke counts
    tall = cv2.erode(leaning, kernel(1, 0.28 * text_height))
    wide = cv2.erode(mask, kernel(0.19 * text_height, 1))
    near = cv2.dilate(cv2.bitwise_or(tall, wide), kernel(0.25 * text_height, 0.65 * text_height))
    return np.asarray(cv2.bitwise_and(mask, near))


def _blobs(words: Image, strokes: Image, ink: Image, text_height: float) -> list[list[int]]:
    """The boxes of words and of lone marks, from left to right."""
    boxes = blob_boxes(words) * np.array([2, 1, 2, 1], np.int32)
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    is_plain = (height <= 1.7 * text_height) & (width > 0.4 * text_height)
    others = [
        part
        for box in boxes[~is_plain].tolist()
        for part in _split_lines(strokes, box, text_height)
        if part[3] - part[1] < TALLEST * text_height and not _is_shred(ink, part, text_height)
    ]
    return sorted(boxes[is_plain].tolist() + others)


def _with_punctuation(run: _Run, dots: Image) -> tuple[int, int, int, int]:
    reach, left, right = round(0.25 * (run.y1 - run.y0)), run.x0 // 2, run.x1 // 2
    rows = dots[run.y0 + reach // 2 : run.y1]
    before, after = rows[:, max(left - reach, 0) : left], rows[:, right : right + reach]
    return run.x0 - _overhang(before[:, ::-1]), run.y0, run.x1 + _overhang(after), run.y1


def _overhang(beside: Image) -> int:
    """How far out a full stop or a colon reaches. One tiny dot alone is dirt."""
    rows, columns = beside.nonzero()
    return 2 * int(columns.max()) + 2 if len(rows) > len(beside) / 6 else 0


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
        rows = np.count_nonzero(mask[y0:y1, x0 // 2 : x1 // 2], axis=1)
        neck = least + int(rows[least:-least].argmin())
        if rows[neck] < 0.25 * min(rows[:neck].max(), rows[neck:].max()):
            for top, bottom in ((y0, y0 + neck), (y0 + neck + 1, y1)):
                x, y, width, height = cv2.boundingRect(mask[top:bottom, x0 // 2 : x1 // 2])
                part = [x0 + 2 * x, top + y, x0 + 2 * (x + width), top + y + height]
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
        near = by_row[row][:-4:-1] + by_row[row - 1][:-4:-1] + by_row[row + 1][:-4:-1]
        reach = x0 - POINT_GAP * max(y1 - y0, text_height)
        fitting = [
            run
            for run in near
            if run.x1 >= reach
            and run.y0 < y1
            and run.y1 > y0
            and _continues(run, blob, down, mask, text_height)
        ]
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
    return gap <= 0 or not down[(blob.y0 + blob.y1) // 2, run.x1 // 2 : blob.x0 // 2].any()


def _has_point(run: _Run, blob: _Run, mask: Image) -> bool:
    """Whether a point or a comma lies on the line, midway between them."""
    rise, margin = (blob.y1 - blob.y0) // 4, (blob.x0 - run.x1) // 4
    return bool(
        mask[
            blob.y1 - rise : blob.y1 + rise, (run.x1 + margin) // 2 : (blob.x0 - margin + 1) // 2
        ].any()
    )
