"""Decides what to read: most phrases whole, and only the openings of dense prose."""

import numpy as np

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.ink import Boxes
from deepform_dagster.reading.ocr.recognizer import QUICK, Crop, Phrase, recognize
from deepform_dagster.reading.ocr.voting import resolve_doubts

# Lengths of lines, in their own heights.
LONG_LINE = 32  # about 55 characters with no column gap
FINE_PRINT = 70  # too long for type of a size that is meant to be read
OPENING = 11  # how much of a long line shows whether it is prose
PROSE_LINES = 25  # on a page with fewer long lines, only fine print is cut short
STRETCH = 1.0  # horizontally


def first_crop(box: list[int], text_height: float) -> Crop:
    x0, y0, x1, y1 = box
    height = max(y1 - y0, 0.7 * text_height)
    middle = (y0 + y1) / 2
    return Crop(x0, round(middle - 0.68 * height), x1, round(middle + 0.7 * height), STRETCH)


def legibility(ink: Image, boxes: Boxes, text_height: float, *, is_flipped: bool) -> float:
    """The share of a few trial phrases that reads surely."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    trials = boxes[(width > 2.5 * height) & (height < 2.5 * text_height)]
    trials = trials if len(trials) else boxes
    trials = trials[:: len(trials) // 14 + 1].copy()
    trials[:, 2] = np.minimum(trials[:, 2], trials[:, 0] + 7 * text_height)
    crops = [first_crop(box, text_height) for box in trials.tolist()]
    room = sum((crop.x1 - crop.x0) / (crop.bottom - crop.top) for crop in crops) / 0.45
    phrases = recognize(ink, crops, QUICK, is_flipped=is_flipped)
    words = [word for phrase in phrases for word in phrase.words if len(word.text) > 1]
    return sum(len(word.text) * word.confidence**2 for word in words) / max(room, 1)


def read_phrases(ink: Image, boxes: Boxes, text_height: float) -> list[Phrase]:
    prose = _prose_openings(ink, boxes, text_height)
    crops = [first_crop(box, text_height) for i, box in enumerate(boxes.tolist()) if i not in prose]
    phrases = recognize(ink, crops, QUICK)
    resolve_doubts(ink, crops, phrases)
    return [phrase for phrase in [*phrases, *prose.values()] if not _is_litter(phrase)]


def _is_litter(phrase: Phrase) -> bool:
    """Specks, shreds of rules and pen strokes come out as unsure characters."""
    return not phrase.words or phrase.confidence < 0.62 ** max(len(phrase.text), 1.5)


def _prose_openings(ink: Image, boxes: Boxes, text_height: float) -> dict[int, Phrase]:
    """The first words of each line of terms and conditions, by its index."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    long = np.flatnonzero(width > LONG_LINE * height)
    if len(long) < PROSE_LINES:
        long = np.flatnonzero(width > FINE_PRINT * height)
    openings = boxes[long]
    openings[:, 2] = openings[:, 0] + OPENING * height[long]
    phrases = recognize(ink, [first_crop(box, text_height) for box in openings.tolist()], QUICK)
    prose = {
        index: phrase._replace(words=phrase.words[:-1])  # the last word was cut
        for index, phrase in zip(long.tolist(), phrases, strict=True)
        if not any(map(str.isdigit, phrase.text))
        and sum(map(str.islower, phrase.text)) > 0.65 * len(phrase.text)
    }
    return prose if len(prose) > 0.5 * len(long) else {}
