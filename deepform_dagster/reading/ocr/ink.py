"""Telling ink from paper, whatever the paper's shade."""

import cv2
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.deskew import Image

Boxes = NDArray[np.int32]  # a row of x0, y0, x1, y1 for each
FAINTEST = 42  # of 255: anything lighter is paper


def kernel(width: float, height: float) -> Image:
    """Sides are odd, because an even one shifts the image."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def shrink(image: Image, factor: int) -> Image:
    """Whole factors take OpenCV's fast path, so a few last rows and columns may be left off."""
    height, width = (max(side // factor, 1) for side in image.shape)
    whole = image[: height * factor, : width * factor]
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA))


def blob_boxes(mask: Image) -> Boxes:
    """The box around each connected blob, including blobs inside another's holes."""
    outlines, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    is_outer = links[0, :, 3] < 0 if outlines else []
    rects = [cv2.boundingRect(o) for o, keep in zip(outlines, is_outer, strict=True) if keep]
    boxes = np.array(rects, np.int32).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def flatten(image: Image, text_height: float) -> Image:
    """How much darker than its surroundings each pixel is: 0 on white and on shading alike."""
    small = shrink(shrink(image, 2), 2)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, kernel(text_height / 2.5, text_height / 2.5))
    paper = cv2.resize(np.maximum(paper, 60), image.shape[::-1])
    return np.asarray(cv2.bitwise_not(cv2.divide(image, paper, scale=255)))


def invert_dark_bands(image: Image, text_height: float) -> Image:
    """With light text on dark bands made dark on light."""
    small = shrink(shrink(image, 2), 2)
    unit = text_height / 4
    dark = cv2.morphologyEx((small < 140).view(np.uint8), cv2.MORPH_CLOSE, kernel(unit, 1))
    dark = np.asarray(cv2.morphologyEx(dark, cv2.MORPH_OPEN, kernel(3 * unit, 1.1 * unit)))
    result = image
    for x0, y0, x1, y1 in blob_boxes(dark).tolist():
        band = np.s_[4 * y0 : 4 * y1, 4 * x0 : 4 * x1]
        darkest, usual, lightest = np.percentile(small[y0:y1, x0:x1], [2, 50, 98])
        is_solid = (
            dark[y0:y1, x0:x1].mean() > 0.8 and (small[y0:y1, x0:x1] < usual + 25).mean() > 0.6
        )
        if is_solid and lightest - usual > 2 * (usual - darkest) + 30:
            result = image.copy() if result is image else result
            result[band] = 255 - image[band]
    return result


def ink_mask(ink: Image) -> Image:
    """Strokes, judged against the darkest nearby so that faint print stays and bold stays apart."""
    smooth = cv2.GaussianBlur(ink, (3, 3), 0)
    least = cv2.convertScaleAbs(cv2.dilate(smooth, kernel(7, 7)), alpha=0.4, beta=FAINTEST / 2)
    return np.asarray(cv2.compare(smooth, np.maximum(least, FAINTEST), cv2.CMP_GT))
