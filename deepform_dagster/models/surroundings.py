"""Which cell stands beside, above and below which, and which stand in a table."""

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.cells import TRAIT, Sheet

Indexes = NDArray[np.intp]

SLOTS = (
    *("own", "left", "above", "right", "below", "second_left", "second_above"),
    *("left_of_above", "left_of_below", "row_caption", "column_caption", "over_column_caption"),
)
TABLE_SIGNS = ("like_cells_in_column", "cells_in_row", "amounts_in_row", "rows_under_table_head")
_HEADINGS = [TRAIT[concept] for concept in ("schedule_column", "rate", "spots")]
_FAR = np.float32(1e6)
_REACH_ABOVE = 8  # line heights; a column's caption may be any distance up


def neighbors(boxes: NDArray[np.float32], is_caption: NDArray[np.bool_]) -> Indexes:
    """Gives for each cell the cell in each of SLOTS. `len(boxes)` stands for none."""
    count = len(boxes)
    x0, y0, x1, y1 = boxes.T
    middle = (y0 + y1) / 2
    drop = middle[:, None] - middle  # how far the row's cell is below the column's
    shift = x0[:, None] - x0
    gap = x0[:, None] - x1
    across = np.where((np.abs(drop) < 0.55) & (shift > 0), shift, _FAR)
    is_stacked = (drop >= 0.55) & (np.maximum(gap, gap.T) < 0.3)
    down = np.where(is_stacked, drop + np.float32(0.01) * np.abs(shift), _FAR)
    not_caption = np.where(is_caption, np.float32(0), _FAR)

    def nearest(distances: NDArray[np.float32], reach: float = 1e5) -> Indexes:
        found = np.full(count + 1, count)
        best = distances.argmin(axis=1)
        found[:count] = np.where(distances[np.arange(count), best] < reach, best, count)
        return found

    left, right = nearest(across), nearest(across.T)
    above, below = nearest(down, _REACH_ABOVE), nearest(down.T, _REACH_ABOVE)
    column_caption = nearest(down + not_caption)
    slots = (
        *(np.arange(count + 1), left, above, right, below, left[left], above[above]),
        *(left[above], left[below], nearest(across + not_caption), column_caption),
        above[column_caption],
    )
    return np.stack(slots, axis=1)[:count]


def table_signs(sheet: Sheet, column_sizes: list[int]) -> NDArray[np.float32]:
    """Gives for each cell the TABLE_SIGNS, which tell a schedule's cells from a header's."""
    middles = sheet.boxes[:, 1] + sheet.boxes[:, 3]
    row = np.cumsum(np.diff(middles, prepend=middles[0]) > 1)
    is_heading = sheet.traits[:, _HEADINGS].any(axis=1) & (sheet.traits[:, TRAIT["is_caption"]] > 0)
    heads = np.flatnonzero(np.bincount(row, is_heading) >= 3)
    signs = [
        column_sizes,
        np.bincount(row)[row],
        np.bincount(row, sheet.traits[:, TRAIT["has_amount"]])[row],
        np.clip(row - heads[0], -3, 9) if len(heads) else np.full(len(row), -9),
    ]
    return np.array(signs, dtype=np.float32).T
