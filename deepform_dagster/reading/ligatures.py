"""Spells out glyphs that the file gives no letters for. Most are ligatures, such as `fi`."""

import re
from dataclasses import replace
from itertools import product

from rapidfuzz.distance import Levenshtein

from deepform_dagster.reading.characters import UNKNOWN
from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.frame import Frame
from deepform_dagster.reading.images import render_region
from deepform_dagster.reading.ocr.engine import read_word
from deepform_dagster.reading.ocr.english import plausibility
from deepform_dagster.reading.page import Box, Page

LIGATURES = "fi fl ff ffi ffl ft ti tt tti tf st ct fj Th".split()  # noqa: SIM905
MAX_UNKNOWN = 2  # in a word; with more, OCR's spelling is taken as it is
LINE_PIXELS = 48
UNSURE = 0.5
EDIT_COST = 2.5  # against `plausibility`, for each letter that differs from what OCR saw

_MARK = chr(UNKNOWN)
_LETTERS = re.compile(r"[A-Za-z]+")
# Among small letters: marks, and what OCR makes of accents. An h or a 1 is a misread ligature.
_AMONG_LETTERS = set("aeiounAEIOUN'\"-.,:()*")
# OCR tells these apart badly, and worst in a ligature, where the dot of the i is gone.
_STROKES_ALIKE = str.maketrans("lI!1", "iiii")


def spell_unknown_glyphs(page: Page, drawing: Drawing) -> Page:
    """Each word with such a glyph among its letters is drawn and read by OCR."""
    if _MARK not in "".join(page.words):
        return page
    frame = Frame.of(drawing.pdf_page, page.angle)
    words, confidences = list(page.words), page.confidences.copy()
    for index, word in enumerate(page.words):
        box = Box(*page.boxes[index].tolist())
        if _MARK in word and any(map(str.isalnum, word)) and box.x0 < box.x1 and box.y0 < box.y1:
            seen = read_word(render_region(drawing, frame, box, LINE_PIXELS / (box.y1 - box.y0)))
            words[index] = _likeliest(word, seen)
            if all(_distance(words[index], each) for each in seen):
                confidences[index] = UNSURE
    return replace(page, words=words, confidences=confidences)


def _likeliest(word: str, seen: list[str]) -> str:
    """The file's own letters stand. OCR fills the gaps, and English settles what it cannot."""
    first, *rest = word.split(_MARK)
    if len(rest) > MAX_UNKNOWN:
        return seen[0] or word

    def score(spelling: str) -> float:
        english = sum(map(plausibility, _LETTERS.findall(spelling)))
        return english - EDIT_COST * sum(_distance(spelling, each) for each in seen)

    others = set("".join(seen))
    fillings = [
        *LIGATURES,
        *sorted(others if word == word.upper() else others & _AMONG_LETTERS),
        "",
    ]
    spellings = (
        first + "".join(filling + known for filling, known in zip(choice, rest, strict=True))
        for choice in product(fillings, repeat=len(rest))
    )
    return max(spellings, key=score)


def _distance(one: str, other: str) -> int:
    return Levenshtein.distance(one.translate(_STROKES_ALIKE), other.translate(_STROKES_ALIKE))
