"""Finds a page's skew, and turns a page by any angle."""

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]

MAX_SKEW_DEGREES = 12.0
LEVEL_DEGREES = 0.1  # less skew than this is not worth the blur of turning
_QUARTER_TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


def turn(image: Image, angle: float) -> Image:
    """Turned clockwise about its center. Quarter turns swap the sides; skew keeps the size."""
    quarters = round(angle / 90)
    skew = angle - 90 * quarters
    if quarters % 4:
        image = np.asarray(cv2.rotate(image, _QUARTER_TURNS[quarters % 4]))
    if abs(skew) < 1e-6:
        return image
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), -skew, 1.0)
    return np.asarray(cv2.warpAffine(image, matrix, (width, height), borderValue=(255, 255, 255)))


def find_skew(letters: NDArray[np.float64], ink: NDArray[np.int32]) -> float:
    """The clockwise turn that gathers points (x, y) into the sharpest rows.

    The letters' centers choose it, because a scanner's straight black edge would outvote the
    text; the ink's pixels, table rules above all, then make it exact.
    """
    choices = sorted(np.arange(-MAX_SKEW_DEGREES, MAX_SKEW_DEGREES + 0.1, 0.3), key=abs)
    rough = _sharpest(letters[:: len(letters) // 1500 + 1] / 3, np.array(choices))
    skew = _sharpest(ink.astype(np.float64), rough + np.arange(-0.48, 0.5, 0.06))
    return round(skew, 2) if abs(skew) >= LEVEL_DEGREES else 0.0


def _sharpest(points: NDArray[np.float64], choices: NDArray[np.float64]) -> float:
    x, y = np.ascontiguousarray(points.T, np.float32)

    def sharpness(degrees: float) -> float:
        rows = y + x * np.float32(np.tan(np.radians(degrees)))
        counts = np.bincount((rows - rows.min()).astype(np.intp))
        return float(counts @ counts)

    return float(max(choices, key=sharpness))
