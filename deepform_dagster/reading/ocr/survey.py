"""A first, small look at a page: which way its lines run, their skew and their height."""

from typing import NamedTuple

import cv2
import numpy as np

from deepform_dagster.reading.ocr.deskew import Image, find_skew, turn
from deepform_dagster.reading.ocr.ink import Boxes, flatten, kernel, quarter, shrink

SIDE = 850  # pixels across the page: about 100 dpi


class Lie(NamedTuple):
    angle: float  # levels the lines, but may leave them upside down
    text_height: float  # in the image's pixels


class Survey:
    def __init__(self, image: Image) -> None:
        self._factor = max(1, round(min(image.shape) / SIDE))
        image = shrink(image, self._factor)
        ink = flatten(image, quarter(image), 12)
        level, _ = cv2.threshold(ink[::2, ::2], 0, 255, cv2.THRESH_OTSU)
        self._mask = (ink > max(level, 35)).view(np.uint8)

    def quarter_turns(self) -> list[int]:
        """0 and 90, likelier first; none for a blank page. Letters merge along their line."""
        if cv2.countNonZero(self._mask) < 10:
            return []
        across, down = (
            _piece_count(cv2.dilate(self._mask, shape)) for shape in (kernel(3, 1), kernel(1, 3))
        )
        return [0, 90] if across <= down else [90, 0]

    def lie(self, quarter_turn: int, *, is_level: bool) -> Lie:
        mask = turn(self._mask, quarter_turn)
        x0, y0, x1, y1 = _letter_like(mask).T
        if len(x0) == 0:
            return Lie(quarter_turn, 9.0 * self._factor)
        skew = 0.0
        if not is_level and len(x0) >= 8:
            points = np.asarray(cv2.findNonZero(mask), np.int32).reshape(-1, 2)
            points = points[:: len(points) // 20_000 + 1]
            skew = find_skew(np.column_stack([x0 + x1, y0 + y1]) / 2, points)
        heights = y1 - y0 - (x1 - x0) * abs(np.sin(np.radians(skew))) * 0.7
        # Weighted by area, so that specks and dither do not outvote the letters.
        weights = np.minimum(x1 - x0, 15) * np.minimum(y1 - y0, 10)
        height = np.quantile(heights, 0.6, weights=weights, method="inverted_cdf")
        tallest = max(*mask.shape, 1100) / 45  # larger marks are handwriting or a logo
        return Lie(quarter_turn + skew, float(np.clip(height, 4, tallest)) * self._factor)


def _piece_count(mask: cv2.typing.MatLike) -> int:
    """Its blobs less their holes (the Euler number), which takes no tracing of outlines."""
    upright = cv2.bitwise_and(mask[1:], mask[:-1])
    level = cv2.bitwise_and(mask[:, 1:], mask[:, :-1])
    squares = cv2.bitwise_and(level[1:], level[:-1])
    pixels, uprights, levels, both = map(cv2.countNonZero, (mask, upright, level, squares))
    return pixels - uprights - levels + both


def _letter_like(mask: Image) -> Boxes:
    # Letters are so many that labeling the pixels costs less than `blob_boxes` and its outlines.
    x, y, width, height, _ = np.asarray(cv2.connectedComponentsWithStats(mask)[2], np.int32)[1:].T
    short, long = np.minimum(width, height), np.maximum(width, height)
    is_letter = (short >= 3) & (long >= 5) & (short < 70) & (long < 130)
    return np.column_stack([x, y, x + width, y + height])[is_letter, :]
