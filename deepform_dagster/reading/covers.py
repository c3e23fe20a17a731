"""Finds what is painted over a page's text: white boxes, pictures and annotations.

Boxes only say what may be hidden. Each suspect is drawn alone, which shows where it is opaque
whatever its shape, clipping, transparency or blend mode.
"""

import ctypes
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from deepform_dagster.reading import native
from deepform_dagster.reading.drawing import Drawing, Shape
from deepform_dagster.reading.images import render_region
from deepform_dagster.reading.page import Box

SCALE = 2.0  # pixels to the point, at most
MAX_SIDE_PIXELS = 1600
MIN_SIDE_POINTS = 2.5  # anything thinner is a rule
OPAQUE = 25  # of 255: how little of what lies beneath may show
INK_CONTRAST = 100
MIN_HEIGHT_SHARE = 0.5  # of a line of text, for a cover to be suspected of hiding it
_COVERS_AT_ONCE = 256


class Cover(NamedTuple):
    objects: list[int]  # itself, or none if it is an annotation
    box: Box  # on the page as displayed
    is_opaque: NDArray[np.bool_]  # by pixel of the box
    beneath: list[int]  # the text objects that were painted before it, and that it overlaps
    has_marks: bool  # it is not all of one shade, so it may show words of its own

    def lies_on(self, cells: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Which characters have their middle covered, from rows of x0, y0, x1 and y1."""
        height, width = self.is_opaque.shape
        x0, y0, x1, y1 = self.box
        columns = np.floor((0.5 * (cells[0] + cells[2]) - x0) * width / (x1 - x0)).astype(int)
        is_hidden: NDArray[np.bool_] = (columns >= 0) & (columns < width)
        for share in 0.35, 0.5, 0.7:  # a line struck through the text hides only one of these
            y = cells[1] + share * (cells[3] - cells[1])
            rows = np.floor((y - y0) * height / (y1 - y0)).astype(int)
            is_hidden &= (rows >= 0) & (rows < height)
            is_hidden[is_hidden] = self.is_opaque[rows[is_hidden], columns[is_hidden]]
        return is_hidden


def find_covers(drawing: Drawing) -> list[Cover]:
    """The opaque things that lie over text."""
    covers = []
    for address, box, beneath in _suspects(drawing):
        objects = [address] if address else []
        with drawing.only(objects):
            scale = min(SCALE, MAX_SIDE_PIXELS / max(box.x1 - box.x0, box.y1 - box.y0))
            on_white, on_black = (
                render_region(drawing, drawing.frame, box, scale, paper, not address)
                for paper in (255, 0)
            )
        is_opaque = on_white.astype(int) - on_black < OPAQUE
        if is_opaque.any():
            has_marks = bool(np.ptp(on_white[is_opaque]) > INK_CONTRAST)
            covers.append(Cover(objects, box, is_opaque, beneath, has_marks))
    return covers


def patches_over(shapes: list[Shape], drawing: Drawing) -> list[int]:
    """The boxes painted after those shapes, which may hide words in them."""
    last = max(shape.position for shape in shapes)
    return [
        path.address
        for path in drawing.shapes(raw.FPDF_PAGEOBJ_PATH)
        if path.position > last
        and min(path.box.x1 - path.box.x0, path.box.y1 - path.box.y0) > MIN_SIDE_POINTS
        and _is_solid(path.address)
    ]


def _is_solid(address: int) -> bool:
    """Whether an object paints an area, as all do but paths that are only thin lines."""
    if native.object_type(address) != raw.FPDF_PAGEOBJ_PATH:
        return True
    path = native.as_object(address)
    fill, is_stroked, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    raw.FPDFPageObj_GetStrokeWidth(path, width)
    return bool(fill.value or width.value > 2 * MIN_SIDE_POINTS)


def _suspects(drawing: Drawing) -> Iterator[tuple[int, Box, list[int]]]:
    """Each one's address (0 for an annotation), its box, and the earlier text that it overlaps."""
    is_text = np.frombuffer(drawing.kinds, np.uint8) == raw.FPDF_PAGEOBJ_TEXT
    texts = np.flatnonzero(is_text)
    if not len(texts) or drawing.has_old_ocr:
        return
    later = texts[0] + np.flatnonzero(~is_text[texts[0] :])
    annotations = drawing.annotation_boxes
    boxes = np.concatenate([drawing.boxes(later), np.reshape(annotations, (-1, 4))])
    positions = np.append(later, np.full(len(annotations), len(is_text)))
    is_thick = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) > MIN_SIDE_POINTS
    boxes, positions = boxes[is_thick].astype(np.float32), positions[is_thick]
    if not len(boxes):
        return
    texts = texts[texts < positions[-1]]
    left, top, right, bottom = drawing.boxes(texts).T
    least = MIN_HEIGHT_SHARE * np.minimum(right - left, bottom - top)
    for start in range(0, len(boxes), _COVERS_AT_ONCE):
        batch = slice(start, start + _COVERS_AT_ONCE)
        x0, y0, x1, y1 = boxes[batch].T[:, :, None]
        across = np.minimum(x1, right) - np.maximum(x0, left)
        down = np.minimum(y1, bottom) - np.maximum(y0, top)
        is_beneath = (np.minimum(across, down) > least) & (texts < positions[batch, None])
        for row in np.flatnonzero(is_beneath.any(axis=1)).tolist():
            position = positions[start + row]
            address = drawing.addresses[position] if position < len(is_text) else 0
            if not address or _is_solid(address):
                beneath = [drawing.addresses[text] for text in texts[is_beneath[row]].tolist()]
                yield address, Box(*boxes[start + row].tolist()), beneath
