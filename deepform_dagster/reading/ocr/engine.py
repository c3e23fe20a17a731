"""A grey page image in, upright words out."""

from typing import NamedTuple

import cv2
import numpy as np
import pytesseract
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.deskew import Image, find_skew, turn

ENGINE_VERSION = "0"


class ImageText(NamedTuple):
    """In pixels of the upright image, from its top left."""

    words: list[str]
    boxes: NDArray[np.float32]
    confidences: NDArray[np.float32]
    angle: float  # degrees clockwise that turn the image upright
    width: int
    height: int


def read_image(image: Image, *, is_upright: bool = False) -> ImageText:
    if is_upright:
        return _read(image, 0.0)
    best = None
    for quarter in (0, 90, 270, 180):
        y, x = np.nonzero(turn(image, quarter)[::3, ::3] < 128)
        skew = find_skew(x[::5].astype("f4"), y[::5].astype("f4"), 1) if len(x) > 100 else 0.0
        text = _read(turn(image, quarter + skew), quarter + skew)
        if best is None or (text.confidences > 0.8).sum() > (best.confidences > 0.8).sum():
            best = text
        if not text.words or text.confidences.mean() > 0.65:
            break
    assert best is not None
    return best


def _read(image: Image, angle: float) -> ImageText:
    ink = (image < 140).astype(np.uint8)
    image = image.copy()
    for shape in ((1, 60), (60, 1)):
        image[cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) > 0] = 255
    data = pytesseract.image_to_data(image, config="--psm 6", output_type="dict")
    keys = ("text", "left", "top", "width", "height", "conf")
    rows = [row for row in zip(*(data[key] for key in keys), strict=True) if row[0].strip()]
    boxes = np.array([(x, y, x + w, y + h) for _, x, y, w, h, _ in rows], "f4").reshape(-1, 4)
    confidences = np.array([row[5] / 100 for row in rows], "f4")
    words = ["".join(row[0].split()) for row in rows]
    return ImageText(words, boxes, confidences, angle, image.shape[1], image.shape[0])
