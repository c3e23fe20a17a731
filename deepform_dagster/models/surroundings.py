"""Which cell stands beside, above and below which."""

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.intp]

SLOTS = (
    *("own", "left", "above", "right", "below", "second_left", "second_above"),
    *("left_of_above", "left_of_below", "row_caption", "column_caption"),
)
_FAR = np.float32(1e6)
_REACH_ABOVE = 8  # line heights; a column's caption may be any distance up


def neighbours(boxes: NDArray[np.float32], is_caption: NDArray[np.bool_]) -> Indexes:
    """For each cell, the cell in each of SLOTS. `len(boxes)` stands for none."""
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
    slots = (
        *(np.arange(count + 1), left, above, right, below, left[left], above[above]),
        *(left[above], left[below], nearest(across + not_caption), nearest(down + not_caption)),
    )
    return np.stack(slots, axis=1)[:count]
