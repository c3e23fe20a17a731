"""A page's characters as PDFium gives them, with their places."""

import ctypes
from itertools import repeat
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from deepform_dagster.reading import native

SPACE = ord(" ")
UNKNOWN = 0xFFFD
PRIVATE_USE = range(0xE000, 0xF900)
# Printer drivers give Calibri's ligatures as the letters whose codes are those glyphs' numbers.
STAND_INS = {0x14C, 0x19E, 0x19F, 0x1A9, 0x1AB}
USUAL, SMALL, BETWEEN_WORDS, ODD = range(4)


class Characters(NamedTuple):
    """All but the spaces, in PDFium's order."""

    text_page: pdfium.PdfTextPage
    indexes: NDArray[np.intp]  # PDFium's, which count the spaces
    codes: NDArray[np.uint16]
    rects: NDArray[np.float32]  # rows of left, top, right and bottom, in the PDF's coordinates

    @classmethod
    def of(cls, text_page: pdfium.PdfTextPage) -> "Characters":
        codes = _codes(text_page)
        indexes = np.flatnonzero(codes != SPACE)
        return cls(text_page, indexes, codes[indexes], native.character_rects(text_page, indexes))

    def only(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Characters":
        return self._replace(
            indexes=self.indexes[chosen], codes=self.codes[chosen], rects=self.rects[:, chosen]
        )

    def objects(self) -> NDArray[np.object_]:
        """The address of the text object that draws each."""
        return native.character_objects(self.text_page, self.indexes)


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


def _codes(text_page: pdfium.PdfTextPage) -> NDArray[np.uint16]:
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
