"""Pages as the segmenter sees them: a small picture, and a coarser grid of classes."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.interface import Floats
from deepform_dagster.reading.images import render_upright
from deepform_dagster.reading.page import Page
from deepform_dagster.workshop.neural.passage import Passage
from deepform_dagster.workshop.neural.tagged import Tagged

GRID_HEIGHT, GRID_WIDTH = 144, 80  # lines of text lie closer together than columns do
PIXELS_PER_CELL = 4
_RENDERED_SIDE = 800

Picture = NDArray[np.uint8]


class MaskedPage(NamedTuple):
    picture: Picture
    tagged: Tagged  # the whole document
    sheet: int


def picture_of(page: Page) -> Picture:
    """Renders the page with bright ink, stretched to the network's one shape."""
    if page.pdf is None:
        raise DeepformError("the segmenter needs each filing's PDF, and not only its tokens")
    data = page.pdf.read_bytes() if isinstance(page.pdf, Path) else page.pdf
    gray = render_upright(data, page, _RENDERED_SIDE / max(page.width, page.height))
    size = GRID_WIDTH * PIXELS_PER_CELL, GRID_HEIGHT * PIXELS_PER_CELL
    return np.asarray(255 - cv2.resize(gray, size, interpolation=cv2.INTER_AREA), np.uint8)


def regions(
    passage: Passage, sheet: int, shift: tuple[int, int] = (0, 0)
) -> Iterator[tuple[int, tuple[slice, slice]]]:
    """Each token on a page, with its rows and columns of the grid. `shift` is in pixels."""
    tokens = np.flatnonzero(passage.sheets == sheet)
    size = np.array([GRID_WIDTH, GRID_HEIGHT])
    corners = passage.boxes[tokens].reshape(-1, 2, 2) * size + np.divide(shift, PIXELS_PER_CELL)
    middles = corners.mean(axis=1).astype(int).clip(0, size - 1)
    firsts = np.minimum(np.round(corners[:, 0]).astype(int).clip(0), middles).tolist()
    ends = np.maximum(np.round(corners[:, 1]).astype(int), middles + 1).tolist()
    for token, (left, top), (right, bottom) in zip(tokens.tolist(), firsts, ends, strict=True):
        yield token, (slice(top, bottom), slice(left, right))


def draw_mask(
    page: MaskedPage,
    labels: Sequence[str],
    rng: np.random.Generator,
    shift: tuple[int, int] = (0, 0),
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The classes that each cell may have, background first, and whether it holds a token."""
    classes = (page.tagged.draw_tags(labels, rng) + 1) // 2
    allowed = np.eye(len(labels) + 1, dtype=bool)[np.append(classes, 0)]
    allowed[:-1, 1:] |= page.tagged.undecided_mask(labels) & allowed[:-1, :1]
    owners = np.full((GRID_HEIGHT, GRID_WIDTH), -1)
    found = regions(page.tagged.passage, page.sheet, shift)
    for token, region in sorted(found, key=lambda each: classes[each[0]] > 0):
        owners[region] = token
    return allowed[owners], owners >= 0


def shifted(picture: Picture, shift: tuple[int, int]) -> Picture:
    matrix = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], float)
    return np.asarray(cv2.warpAffine(picture, matrix, picture.shape[::-1]), np.uint8)


def token_chances(passage: Passage, field_count: int, segment: Callable[[int], Floats]) -> Floats:
    """The mean of each field's channel over each token, given each sheet's grid."""
    chances = np.zeros((len(passage.words), field_count))
    for sheet in np.unique(passage.sheets).tolist():
        grid = segment(sheet)
        for token, region in regions(passage, sheet):
            chances[token] = grid[region].mean(axis=(0, 1))[1:]
    return chances
