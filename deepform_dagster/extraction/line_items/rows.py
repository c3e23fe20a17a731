"""A page as printed rows of phrases, which are cut into cells only where they may matter."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from deepform_dagster.extraction.line_items.captions import role_of, word_parts
from deepform_dagster.extraction.line_items.cells import Cell, cut
from deepform_dagster.reading.page import Box, Page

# A word's traits are powers of this, so that one sum counts each trait over a row.
_BASE = 1 << 16
_CAPTION, _FIGURE, _MONEY = 1, _BASE, _BASE**2
_HAS_DIGIT = re.compile(r"\d")
_HAS_MONEY = re.compile(r"\$.?\d|\d[.,]\d\d")


@lru_cache(maxsize=65536)
def _traits(word: str) -> int:
    if _HAS_DIGIT.search(word):
        return _FIGURE + _MONEY * bool(_HAS_MONEY.search(word))
    parts = {word, *word.split("/"), *word_parts(word)}
    return _CAPTION * (word in ":|" or any(map(role_of, parts)))


class Sheet:
    """A page's geometry as views, which are quicker than arrays to read one by one."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.x0, self.y0, self.x1, self.y1 = (edge.data for edge in page.boxes.T)
        starts = page.phrase_starts.tolist()
        self.phrase_end = dict(zip(starts, [*starts[1:], len(page.words)], strict=True))


@dataclass(eq=False)
class PrintedRow:
    sheet: Sheet
    words: list[int]
    caption_count: int
    figure_count: int
    has_money: bool

    @property
    def middle(self) -> float:
        """How far down the page it is, in line heights."""
        sheet, word = self.sheet, self.words[len(self.words) // 2]
        return float(sheet.y0[word] + sheet.y1[word]) / 2 / sheet.page.line_height

    @property
    def text(self) -> str:
        return " ".join(map(self.sheet.page.words.__getitem__, self.words))

    @property
    def is_prose(self) -> bool:
        """Many words, few figures and no columns."""
        if len(self.words) <= 3 + 4 * self.figure_count:
            return False
        return sum(word in self.sheet.phrase_end for word in self.words) <= 2

    @property
    def box(self) -> Box:
        sheet, words = self.sheet, self.words
        top, bottom = min(map(sheet.y0.__getitem__, words)), max(map(sheet.y1.__getitem__, words))
        return Box(sheet.x0[words[0]], top, sheet.x1[words[-1]], bottom)

    def phrases(self) -> list[tuple[int, str]]:
        """Each phrase's first word and text. Phrases stay whole where two are overprinted."""
        words, ends = self.sheet.page.words, self.sheet.phrase_end
        return [(i, " ".join(words[i : ends[i]])) for i in self.words if i in ends]

    @cached_property
    def cells(self) -> list[Cell]:
        x0, x1, is_ocr = self.sheet.x0, self.sheet.x1, self.sheet.page.is_ocr
        return [
            Cell(kind, text, value, x0[start + first], x1[start + last], start + first, start)
            for start, phrase in self.phrases()
            for kind, text, value, first, last in cut(phrase, is_ocr)
        ]


def printed_rows(page: Page) -> list[PrintedRow]:
    if not page.words:
        return []
    traits = list(map(_traits, page.words))
    sheet = Sheet(page)
    rows = []
    for words in page.rows:
        total = sum(map(traits.__getitem__, words))
        rows.append(
            PrintedRow(sheet, words, total % _BASE, total // _BASE % _BASE, total >= _MONEY)
        )
    return rows
