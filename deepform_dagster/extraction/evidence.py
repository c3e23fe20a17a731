"""A value with the evidence for it."""

from typing import NamedTuple

from deepform_dagster.extraction.choices import Choice
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.values import Value

LEGIBLE = 0.8  # OCR's confidence in a word; below it, about one word in four is misread


class Finding(NamedTuple):
    value: Value | None
    confidence: float  # the scorer's own, before calibration
    page: int | None = None
    box: Box | None = None
    legibility: float = 1.0  # OCR's confidence in the clearest copy; 1 in a text layer
    doubtful_words: tuple[str, ...] = ()
    copies: int = 0
    is_confirmed: bool = False  # by the document's arithmetic, or by the second reader


def finding_of(choice: Choice, found: Candidates) -> Finding:
    if not choice.copies:
        return Finding(None, choice.chance)
    places = [(sheet.page, words) for sheet, words in map(found.words_of, choice.copies)]
    return finding_at(choice.value, choice.chance, places)


def finding_at(value: Value | None, chance: float, places: list[tuple[Page, list[int]]]) -> Finding:
    """`places` holds the page and the words of each printed copy, the likeliest first."""
    page, words = places[0]
    finding = Finding(value, chance, page.number, page.box_around(words), copies=len(places))
    if not page.is_ocr:
        return finding
    return finding._replace(
        legibility=max(float(page.confidences[words].min()) for page, words in places),
        doubtful_words=tuple(
            page.words[word] for word in words if page.confidences[word] < LEGIBLE
        ),
    )
