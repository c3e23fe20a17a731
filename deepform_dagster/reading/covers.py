"""Finds what is painted over a page's text: white boxes, pictures and annotations.

Boxes only say what may be hidden. Each suspect is drawn alone, which shows where it is opaque
whatever its shape, clipping, transparency or blend mode.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from deepform_dagster.reading import native
from deepform_dagster.reading.characters import Characters
from deepform_dagster.reading.drawing import Drawing, Shape
from deepform_dagster.reading.images import render_region
from deepform_dagster.reading.page import Box

SCALE = 2.0  # pixels to the point, at most
MAX_SIDE_PIXELS = 1600
MIN_SIDE_POINTS = 2.5  # anything thinner is a rule
OPAQUE = 25  # of 255: how little of what lies beneath may show
INK_CONTRAST = 100
_SUSPECTS_AT_ONCE = 256


class Cover(NamedTuple):
    shape: Shape  # an annotation's has no address, and comes after all objects
    is_opaque: NDArray[np.bool_]  # by pixel of its box
    has_marks: bool  # it is not all of one shade, so it may show words of its own


def find_covers(drawing: Drawing, characters: Characters) -> list[Cover]:
    """The opaque things that lie over text."""
    covers = []
    for shape in _over_text(_patches(drawing), drawing, characters):
        box = shape.box
        scale = min(SCALE, MAX_SIDE_PIXELS / max(box.x1 - box.x0, box.y1 - box.y0))
        with drawing.only([shape]):
            on_white, on_black = (
                render_region(drawing, drawing.frame, box, scale, backdrop, not shape.address)
                for backdrop in (255, 0)
            )
        is_opaque = on_white.astype(np.int16) - on_black < OPAQUE
        if is_opaque.any():
            covers.append(Cover(shape, is_opaque, bool(np.ptp(on_white[is_opaque]) > INK_CONTRAST)))
    return covers


def are_hidden(characters: Characters, drawing: Drawing, covers: list[Cover]) -> NDArray[np.bool_]:
    """Which characters have their middle under a cover that was painted after them."""
    left, top, right, bottom = drawing.frame.cells(characters.rects)
    positions = drawing.positions_of(characters.objects())
    is_hidden = np.zeros(len(positions), bool)
    for (position, _, (x0, y0, x1, y1)), is_opaque, _ in covers:
        height, width = is_opaque.shape
        columns = np.floor(((left + right) / 2 - x0) * width / (x1 - x0)).astype(int)
        is_under = (positions < position) & (columns >= 0) & (columns < width)
        for share in 0.35, 0.5, 0.7:  # a line struck through the text hides only one of these
            rows = np.floor((top + share * (bottom - top) - y0) * height / (y1 - y0)).astype(int)
            is_under &= (rows >= 0) & (rows < height)
            is_under[is_under] = is_opaque[rows[is_under], columns[is_under]]
        is_hidden |= is_under
    return is_hidden


def patches_over(shapes: list[Shape], drawing: Drawing) -> list[Shape]:
    """The boxes and small pictures painted after those shapes, which may hide words in them."""
    last = max(shape.position for shape in shapes)
    return [patch for patch in _patches(drawing) if patch.position > last]


def _patches(drawing: Drawing) -> list[Shape]:
    """All that paints an area large enough to hide a letter."""
    positions, boxes = drawing.paths
    is_thick = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) > MIN_SIDE_POINTS
    paths = [
        Shape(position, drawing.addresses[position], Box(*box))
        for position, box in zip(
            positions[is_thick].tolist(), boxes[is_thick].tolist(), strict=True
        )
        if native.paints_area(drawing.addresses[position], 2 * MIN_SIDE_POINTS)
    ]
    others = drawing.pictures + drawing.shapes(raw.FPDF_PAGEOBJ_SHADING) + drawing.annotations
    return paths + [shape for shape in others if shape.area > MIN_SIDE_POINTS**2]


def _over_text(patches: list[Shape], drawing: Drawing, characters: Characters) -> Iterator[Shape]:
    """Those whose box holds the middle of a character that was painted before them."""
    first_text = drawing.kinds.find(raw.FPDF_PAGEOBJ_TEXT)
    patches = [patch for patch in patches if patch.position > first_text]
    if not patches or not len(characters.indexes):
        return
    left, top, right, bottom = drawing.frame.cells(characters.rects)
    x, y = (left + right) / 2, (top + bottom) / 2
    is_in_word = np.diff(characters.indexes) == 1
    for start in range(0, len(patches), _SUSPECTS_AT_ONCE):
        batch = patches[start : start + _SUSPECTS_AT_ONCE]
        x0, y0, x1, y1 = np.array([patch.box for patch in batch], np.float32).T[:, :, None]
        is_inside = (x0 < x) & (x < x1) & (y0 < y) & (y < y1)
        is_inside[:, 1:] &= ~(is_inside[:, :-1] & is_in_word)  # one character tells of its word
        rows, columns = np.divmod(np.flatnonzero(is_inside), len(x))
        positions = drawing.positions_of(characters.only(columns).objects())
        is_over = positions < np.array([patch.position for patch in batch])[rows]
        yield from (batch[row] for row in sorted(set(rows[is_over].tolist())))
