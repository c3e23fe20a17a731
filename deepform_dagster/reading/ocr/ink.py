"""Tells ink from paper, whatever the paper's shade."""

import cv2
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.deskew import Image

Boxes = NDArray[np.int32]  # a row of x0, y0, x1, y1 for each
FAINTEST = 42  # of 255: anything lighter is paper
DARK = 140
WHITE = 232
# Of a page's dark pixels, those that begin a run: at most 0.37 on the corpus, 0.7 if dithered.
DITHER_GRAIN = 0.55
MIN_DITHER_SHARE = 0.05
MIN_DITHER_SIDE = 1200  # pixels; on smaller pages the strokes themselves are that thin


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
    outlines, _ = cv2.findContoursLinkRuns(mask)  # five times as fast as connected components
    if not outlines:
        return np.empty((0, 4), np.int32)
    # A page has thousands of outlines, so all are measured at once.
    ends = np.cumsum(np.fromiter(map(len, outlines), np.intp))
    starts = np.append(0, ends[:-1])
    x, y = points = np.concatenate(outlines).reshape(-1, 2).T.astype(np.int64, order="C")
    following = np.arange(1, len(x) + 1)
    following[ends - 1] = starts
    is_hole = np.add.reduceat(x * y[following] - x[following] * y, starts) < 0  # by signed area
    corners = np.minimum.reduceat(points, starts, 1), np.maximum.reduceat(points, starts, 1) + 1
    x0, y0, x1, y1 = edges = np.concatenate(corners)
    is_hole |= (y1 - y0 == 1) & (mask[y0, (x0 + x1) // 2] == 0)  # a hole one row high has no area
    return np.asarray(edges.T[~is_hole], np.int32)


def without_dither(image: Image) -> Image:
    """Grays again for the dots of a page that was faxed as a photograph."""
    is_dark = image[::17] < DARK
    dark_count = np.count_nonzero(is_dark)
    if min(image.shape) < MIN_DITHER_SIDE or dark_count < MIN_DITHER_SHARE * is_dark.size:
        return image
    if np.count_nonzero(is_dark[:, 1:] > is_dark[:, :-1]) < DITHER_GRAIN * dark_count:
        return image
    return np.asarray(cv2.GaussianBlur(image, (0, 0), 1.1))


def quarter(image: Image) -> Image:
    return shrink(shrink(image, 2), 2)


def flatten(image: Image, small: Image, text_height: float) -> Image:
    """How much darker than its surroundings each pixel is: 0 on white and on shading alike.

    `small` is the image's `quarter`.
    """
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, kernel(text_height / 2.5, text_height / 2.5))
    ink = np.asarray(cv2.bitwise_not(image), np.uint8)
    # Most of a page is white, and needs no dividing.
    is_shaded = cv2.dilate((paper < WHITE).view(np.uint8), kernel(9, 3))
    patches = blob_boxes(np.asarray(is_shaded))
    if np.prod(patches[:, 2:] - patches[:, :2], axis=1).sum() > small.size:
        patches = np.array([[0, 0, *small.shape[::-1]]])
    for x0, y0, x1, y1 in patches.tolist():
        # The last few rows and columns were left out of `small`.
        bottom, right = (
            None if end == side else 4 * end
            for end, side in zip((y1, x1), small.shape, strict=True)
        )
        part = image[4 * y0 : bottom, 4 * x0 : right]
        shade = cv2.resize(np.maximum(paper[y0:y1, x0:x1], 60), part.shape[::-1])
        ink[4 * y0 : bottom, 4 * x0 : right] = cv2.bitwise_not(cv2.divide(part, shade, scale=255))
    return ink


def find_ink(image: Image, text_height: float) -> Image:
    """Light on black, whatever the shades of the paper and the print."""
    small = quarter(image)
    dark_on_light = _invert_dark_bands(image, small, text_height)
    small = small if dark_on_light is image else quarter(dark_on_light)
    return flatten(dark_on_light, small, text_height)


def _invert_dark_bands(image: Image, small: Image, text_height: float) -> Image:
    """With light text on dark bands made dark on light."""
    unit = text_height / 4
    dark = cv2.morphologyEx((small < DARK).view(np.uint8), cv2.MORPH_CLOSE, kernel(2.5 * unit, 1))
    dark = cv2.morphologyEx(dark, cv2.MORPH_OPEN, kernel(3 * unit, 1.1 * unit))
    result = image
    for x0, y0, x1, y1 in blob_boxes(np.asarray(dark)).tolist():
        band = np.s_[4 * y0 : 4 * y1, 4 * x0 : 4 * x1]
        if _is_reversed(small[y0:y1, x0:x1]):
            result = image.copy() if result is image else result
            result[band] = 255 - image[band]
    return result


def _is_reversed(band: Image) -> bool:
    """Light marks inside a dark margin. Large bold letters are dark too, but have no margin."""
    edge = len(band) // 4 + 1
    solid = (band < DARK).mean(axis=1)
    if min(solid[:edge].max(), solid[-edge:].max()) < 0.93 or min(band.shape) < 3:
        return False
    darkest, usual, lightest = np.percentile(band[1:-1, 1:-1], [2, 50, 99])
    return bool(lightest - usual > usual - darkest + 30)


def ink_masks(ink: Image) -> tuple[Image, Image]:
    """Strokes, judged against the darkest nearby so that faint print stays and bold stays apart.

    A mask has one column for two of `ink`: lines lie close, but the gaps that matter along them
    are wide. The first has ink where either column does, and the second where both do.
    """
    pairs = ink[:, : ink.shape[1] // 2 * 2].reshape(len(ink), -1, 2)
    left, right = cv2.split(cv2.GaussianBlur(pairs, (1, 3), 0))
    either = cv2.addWeighted(left, 0.5, right, 0.5, 0)
    least = cv2.max(cv2.convertScaleAbs(cv2.dilate(either, kernel(3, 7)), alpha=0.45), FAINTEST)
    return (
        np.asarray(cv2.compare(either, least, cv2.CMP_GT)),
        np.asarray(cv2.compare(cv2.min(left, right), least, cv2.CMP_GT)),
    )
