"""Finding a page's skew, and turning a page by any angle."""

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]

MAX_SKEW_DEGREES = 12.0
_QUARTER_TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


def turn(image: Image, angle: float) -> Image:
    """Turned clockwise about its centre. Quarter turns swap the sides; skew keeps the size."""
    quarters = round(angle / 90)
    skew = angle - 90 * quarters
    if quarters % 4:
        image = np.asarray(cv2.rotate(image, _QUARTER_TURNS[quarters % 4]))
    if abs(skew) < 1e-6:
        return image
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), -skew, 1.0)
    return np.asarray(cv2.warpAffine(image, matrix, (width, height), borderValue=(255, 255, 255)))


def find_skew(x: NDArray[np.float32], y: NDArray[np.float32], step: float) -> float:
    """The clockwise turn that gathers the points into the sharpest rows, each `step` high."""

    def sharpness(degrees: float) -> float:
        rows = (y + x * np.tan(np.radians(degrees))) / step
        counts = np.bincount((rows - rows.min()).astype(np.intp))
        return float(counts @ counts)

    rough = max(np.arange(-MAX_SKEW_DEGREES, MAX_SKEW_DEGREES + 0.1, 0.25), key=sharpness)
    return round(float(max(rough + np.arange(-0.25, 0.26, 0.05), key=sharpness)), 2)
