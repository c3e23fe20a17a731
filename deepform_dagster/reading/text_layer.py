"""A page's words and boxes from its text layer."""

import ctypes
import math
from contextlib import closing
from itertools import product, repeat
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from deepform_dagster.reading import native
from deepform_dagster.reading.covers import Cover
from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.seams import word_starts
from deepform_dagster.reading.words import keep_words

SPACE = ord(" ")
UNKNOWN = 0xFFFD
ANGLE_SAMPLES = 15
# Of the line's height: how far apart the two prints of an emboldened word can lie.
OVERPRINT_SHIFT = 0.15
USUAL, SMALL, BETWEEN_WORDS, ODD = range(4)
PRIVATE_USE = range(0xE000, 0xF900)
# Printer drivers give Calibri's ligatures as the letters whose codes are those glyphs' numbers.
STAND_INS = {0x14C, 0x19E, 0x19F, 0x1A9, 0x1AB}


def _plain_characters() -> NDArray[np.uint16]:
    plain = np.arange(0x10000, dtype=np.uint16)
    plain[:SPACE] = plain[0xD800:0xE000] = UNKNOWN
    plain[0x2000:0x200C] = plain[[0, 9, 10, 13, 0x85, 0xA0, 0x1680, 0x2028, 0x2029]] = SPACE
    plain[[0x202F, 0x205F, 0x3000, 0xFEFF]] = SPACE
    # PDFium gives 2 or 0xFFFE for a hyphen that ends a line.
    plain[[2, 0xAD, 0x2010, 0x2011, 0x2212, 0xFFFE]] = ord("-")
    return plain


def _spelling_kinds() -> NDArray[np.uint8]:
    kinds = np.full(0x10000, ODD, np.uint8)
    kinds[list(b" " + ascii_uppercase.encode())] = USUAL
    kinds[list(ascii_lowercase.encode())] = SMALL
    kinds[list(b"\r\n.,:/-" + digits.encode())] = BETWEEN_WORDS
    return kinds


PLAIN = _plain_characters()
SPELLING = _spelling_kinds()


def read_text_layer(drawing: Drawing, number: int, covers: list[Cover]) -> Page:
    """The words that no cover hides, turned so that most of them are upright."""
    pdf_page = drawing.pdf_page
    _leave_out_hidden_objects(drawing, covers)
    shown = pdf_page.get_rotation()
    with closing(pdf_page.get_textpage()) as text_page:
        direction = _direction(text_page)
        angle = 0.0 if direction is None else (direction - shown + 45) % 360 - 45
        if abs(angle) < 45:
            return _read(text_page, drawing, number, angle, covers)
    # PDFium orders and spaces text as the page is displayed.
    pdf_page.set_rotation((shown + 90 * round(angle / 90)) % 360)
    with closing(pdf_page.get_textpage()) as text_page:
        pdf_page.set_rotation(shown)
        return _read(text_page, drawing, number, angle, covers)


def _leave_out_hidden_objects(drawing: Drawing, covers: list[Cover]) -> None:
    """PDFium drops text that repeats earlier text in its place, even if that is covered."""
    if covers:
        with closing(drawing.pdf_page.get_textpage()) as text_page:
            indexes = np.flatnonzero(_characters(text_page) != SPACE)
            objects = native.character_objects(text_page, indexes)
            is_hidden = _are_hidden(text_page, indexes, drawing, covers)
        native.remove(set(objects[is_hidden]) - set(objects[~is_hidden]))


def _are_hidden(
    text_page: pdfium.PdfTextPage, indexes: NDArray[np.intp], drawing: Drawing, covers: list[Cover]
) -> NDArray[np.bool_]:
    cells = drawing.frame.cells(native.character_rects(text_page, indexes))
    is_hidden = np.zeros(len(indexes), bool)
    for cover in covers:
        within = np.flatnonzero(cover.lies_on(cells))
        objects = native.character_objects(text_page, indexes[within])
        is_hidden[within[np.isin(objects, cover.beneath)]] = True
    return is_hidden


def _direction(text_page: pdfium.PdfTextPage) -> float | None:
    """Degrees anticlockwise at which most of the text runs."""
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


def _read(
    text_page: pdfium.PdfTextPage, drawing: Drawing, number: int, angle: float, covers: list[Cover]
) -> Page:
    frame = Frame.of(drawing.pdf_page, angle)
    codes = _characters(text_page)
    indexes = np.flatnonzero(codes != SPACE)
    if covers:
        indexes = indexes[~_are_hidden(text_page, indexes, drawing, covers)]
    codes = codes[indexes]
    cells = frame.cells(native.character_rects(text_page, indexes))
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


def _characters(text_page: pdfium.PdfTextPage) -> NDArray[np.uint16]:
    """One code for each of PDFium's character indexes."""
    count = text_page.count_chars()
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    if raw.FPDFText_GetText(text_page, 0, count, buffer) - 1 == count:
        given = np.frombuffer(buffer, np.uint16, count)
    else:  # the text left out some characters, so its positions are not their indexes
        wide = np.fromiter(map(raw.FPDFText_GetUnicode, repeat(text_page.raw), range(count)), int)
        given = np.where(wide > 0xFFFF, UNKNOWN, wide).astype(np.uint16)
    codes = PLAIN.take(given)
    for index in _out_of_place(given):
        if _is_unmapped(text_page, index, int(given[index])):
            codes[index] = UNKNOWN
    return codes


def _out_of_place(given: NDArray[np.uint16]) -> list[int]:
    """Where something that is no letter or usual mark stands beside a small letter."""
    kinds = SPELLING.take(given)
    is_small = np.zeros(len(kinds) + 2, bool)
    is_small[1:-1] = kinds == SMALL
    is_odd = (kinds == ODD) & (is_small[:-2] | is_small[2:])
    is_odd |= (kinds == BETWEEN_WORDS) & is_small[:-2] & is_small[2:]
    return np.flatnonzero(is_odd).tolist()


def _is_unmapped(text_page: pdfium.PdfTextPage, index: int, code: int) -> bool:
    """For a glyph with no letters, PDFium gives its number in the font as if it were one."""
    if code in PRIVATE_USE or code in STAND_INS:
        return True
    if code in (0, 0xFFFE):
        return not raw.FPDFText_IsHyphen(text_page, index)
    return bool(raw.FPDFText_HasUnicodeMapError(text_page, index) == 1)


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
    # Most pages have none, which shows quickly: sorted down each column, twins would be neighbours.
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
