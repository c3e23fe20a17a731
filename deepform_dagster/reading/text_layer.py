"""A page's words and boxes from its text layer."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import product

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deepform_dagster.reading import native
from deepform_dagster.reading.characters import SPACE, Characters
from deepform_dagster.reading.covers import Cover, are_hidden, find_covers
from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.seams import word_starts
from deepform_dagster.reading.words import keep_words

ANGLE_SAMPLES = 15
# Of the line's height: how far apart the two prints of an emboldened word can lie.
OVERPRINT_SHIFT = 0.15


def read_text_layer(drawing: Drawing, number: int) -> tuple[Page, list[Cover]]:
    """The words that show, turned so that most of them are upright, and what hides the rest."""
    with _upright_text(drawing.pdf_page) as (characters, angle):
        if not (covers := find_covers(drawing, characters)):
            return _read(characters, drawing, number, angle), []
        # PDFium drops text that repeats earlier text in its place, even if that is covered.
        objects, is_hidden = characters.objects(), are_hidden(characters, drawing, covers)
        native.remove(set(objects[is_hidden]) - set(objects[~is_hidden]))
    with _upright_text(drawing.pdf_page) as (characters, angle):
        shown = characters.only(~are_hidden(characters, drawing, covers))
        return _read(shown, drawing, number, angle), covers


@contextmanager
def _upright_text(pdf_page: pdfium.PdfPage) -> Iterator[tuple[Characters, float]]:
    """With the angle that turns the page as displayed upright."""
    shown = pdf_page.get_rotation()
    with closing(pdf_page.get_textpage()) as text_page:
        direction = _direction(text_page)
        angle = 0.0 if direction is None else (direction - shown + 45) % 360 - 45
        if abs(angle) < 45:
            yield Characters.of(text_page), angle
            return
    # PDFium orders and spaces text as the page is displayed.
    pdf_page.set_rotation((shown + 90 * round(angle / 90)) % 360)
    with closing(pdf_page.get_textpage()) as text_page:
        pdf_page.set_rotation(shown)
        yield Characters.of(text_page), angle


def _direction(text_page: pdfium.PdfTextPage) -> float | None:
    """Degrees counterclockwise at which most of the text runs."""
    count = text_page.count_chars()
    handle, matrix = text_page.raw, raw.FS_MATRIX()
    directions = []
    for index in range(0, count, count // ANGLE_SAMPLES + 1):
        if not raw.FPDFText_IsGenerated(handle, index):
            raw.FPDFText_GetMatrix(handle, index, matrix)
            sign = math.copysign(1, raw.FPDFText_GetFontSize(handle, index))
            degrees = math.degrees(math.atan2(sign * matrix.b, sign * matrix.a))
            directions.append(round(degrees, 1) % 360)
    # Diagonal text is a watermark.
    level = [degrees for degrees in directions if abs((degrees + 45) % 90 - 45) < 20]
    return max(level, key=level.count, default=None)


def _read(characters: Characters, drawing: Drawing, number: int, angle: float) -> Page:
    frame = Frame.of(drawing.pdf_page, angle) if angle else drawing.frame
    text_page, indexes, codes, rects = characters
    cells = frame.cells(rects)
    words: list[str] = []
    boxes = cells.T
    if len(indexes):
        starts = word_starts(text_page, indexes, codes, cells)
        words = np.insert(codes, starts[1:], SPACE).tobytes().decode("utf-16-le").split(" ")
        corners = (
            np.minimum.reduceat(cells[:2], starts, 1),
            np.maximum.reduceat(cells[2:], starts, 1),
        )
        boxes = np.ascontiguousarray(np.concatenate(corners).T)
    certain = np.ones(len(words), np.float32)
    page = Page(number, frame.width, frame.height, words, boxes, certain, angle=angle)
    return _without_overprint(_within_edges(page)) if words else page


def _within_edges(page: Page) -> Page:
    """Drops what the crop box hides, but keeps the end of a phrase that runs off the page."""
    x0, y0, x1, y1 = page.boxes.T
    is_inside = (x1 > 0) & (y1 > 0) & (x0 < page.width) & (y0 < page.height)
    if is_inside.all():
        return page
    starts = page.phrase_starts
    lengths = np.diff(starts, append=len(page.words))
    return keep_words(page, np.logical_or.reduceat(is_inside, starts).repeat(lengths))


def _without_overprint(page: Page) -> Page:
    """Drops the second print of text that is drawn twice."""
    reach = OVERPRINT_SHIFT * page.line_height
    # Most pages have none, which shows quickly: sorted down each column, twins would be neighbors.
    column = np.floor(page.boxes[:, 0] / (8 * reach), dtype=np.float64)
    edges = page.boxes.T.take((3 * page.height * column + page.boxes[:, 1]).argsort(), axis=1)
    if not (np.abs(edges[:, 1:] - edges[:, :-1]).max(axis=0) < reach).any():
        return page
    seen: set[tuple[str, int, int]] = set()
    is_first = []
    cells = (page.boxes[:, :2] // reach).astype(int).tolist()
    for word, (x, y) in zip(page.words, cells, strict=True):
        is_first.append(seen.isdisjoint(product([word], (x - 1, x, x + 1), (y - 1, y, y + 1))))
        seen.add((word, x, y))
    return keep_words(page, np.array(is_first))
