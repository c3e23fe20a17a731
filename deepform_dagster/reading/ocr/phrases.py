"""Deciding what to read: most phrases once, doubtful ones again, and little of dense prose."""

from collections import defaultdict

import numpy as np

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.ink import Boxes
from deepform_dagster.reading.ocr.recognizer import Crop, Phrase, recognize
from deepform_dagster.reading.ocr.strip import HEIGHT

LONG_LINE = 32  # times its height: about 55 characters with no column gap
PROSE_LINES = 25  # a page with fewer long lines is read in full
OPENING = 11  # times its height: how much of a long line shows whether it is prose
STRETCH = 1.15  # horizontally: forms set their type narrow
SURE = 0.95
SECOND_LOOK_LENGTH = 300.0  # on a page, in crop heights: about 700 characters
# Room above the capitals and below the baseline, in capitals, and pixels for each character.
FRAMINGS = [(0.18, 0.3, 12.0), (0.3, 0.42, 10.0)]


def first_crop(box: list[int], text_height: float) -> Crop:
    x0, y0, x1, y1 = box
    height = max(y1 - y0, 0.7 * text_height)
    middle = (y0 + y1) / 2
    return Crop(x0, round(middle - 0.68 * height), x1, round(middle + 0.7 * height), STRETCH)


def legibility(ink: Image, boxes: Boxes, text_height: float) -> tuple[float, float]:
    """The share of a few trial phrases that reads surely: as it lies, and upside down."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    trials = boxes[(width > 2.5 * height) & (height < 2.5 * text_height)]
    trials = trials if len(trials) else boxes
    trials = trials[:: len(trials) // 14 + 1].copy()
    trials[:, 2] = np.minimum(trials[:, 2], trials[:, 0] + 7 * text_height)
    crops = [first_crop(box, text_height) for box in trials.tolist()]
    room = sum((crop.x1 - crop.x0) / (crop.bottom - crop.top) for crop in crops) / 0.45

    def share(*, is_flipped: bool) -> float:
        phrases = recognize(ink, crops, is_flipped=is_flipped)
        words = [word for phrase in phrases for word in phrase.words if len(word.text) > 1]
        return sum(len(word.text) * word.confidence**2 for word in words) / max(room, 1)

    return share(is_flipped=False), share(is_flipped=True)


def read_phrases(ink: Image, boxes: Boxes, text_height: float) -> list[Phrase]:
    prose = _prose_openings(ink, boxes, text_height)
    crops = [first_crop(box, text_height) for i, box in enumerate(boxes.tolist()) if i not in prose]
    phrases = recognize(ink, crops)
    _look_again(ink, crops, phrases)
    return [phrase for phrase in [*phrases, *prose.values()] if not _is_litter(phrase)]


def _is_litter(phrase: Phrase) -> bool:
    """Specks, shreds of rules and pen strokes come out as unsure characters."""
    return not phrase.words or phrase.confidence < 0.62 ** max(len(phrase.text), 1.5)


def _prose_openings(ink: Image, boxes: Boxes, text_height: float) -> dict[int, Phrase]:
    """On a page of terms and conditions, the first words of each line of prose, by its index."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    long = np.flatnonzero(width > LONG_LINE * height)
    if len(long) < PROSE_LINES:
        return {}
    openings = boxes[long]
    openings[:, 2] = openings[:, 0] + OPENING * height[long]
    phrases = recognize(ink, [first_crop(box, text_height) for box in openings.tolist()])
    prose = {
        index: phrase._replace(words=phrase.words[:-1])  # the last word was cut
        for index, phrase in zip(long.tolist(), phrases, strict=True)
        if not any(map(str.isdigit, phrase.text))
        and sum(map(str.islower, phrase.text)) > 0.65 * len(phrase.text)
    }
    return prose if len(prose) > 0.5 * len(long) else {}


def _look_again(ink: Image, crops: list[Crop], phrases: list[Phrase]) -> None:
    """Reads doubtful phrases again, framed differently around the line that the network saw.

    The top of the page comes first, because the header is there.
    """
    doubtful, room = [], SECOND_LOOK_LENGTH
    for index in sorted(range(len(crops)), key=lambda index: crops[index].top):
        crop, phrase = crops[index], phrases[index]
        length = (crop.x1 - crop.x0) / (crop.bottom - crop.top)
        if phrase.confidence < SURE and length < min(LONG_LINE, room):
            doubtful.append(index)
            room -= length + 0.5
    looks = [
        recognize(ink, [_reframe(crops[i], phrases[i], *framing) for i in doubtful])
        for framing in FRAMINGS
    ]
    for index, *others in zip(doubtful, *looks, strict=True):
        phrases[index] = _vote([phrases[index], *others])


def _reframe(crop: Crop, phrase: Phrase, above: float, below: float, pitch: float) -> Crop:
    cap = phrase.baseline - phrase.cap_top
    top, bottom = round(phrase.cap_top - above * cap), round(phrase.baseline + below * cap)
    unstretched = (crop.x1 - crop.x0) * HEIGHT / (bottom - top)
    stretch = pitch * max(len(phrase.text), 1) / unstretched
    return crop._replace(top=top, bottom=bottom, stretch=min(max(stretch, 0.75), 1.35))


def _vote(readings: list[Phrase]) -> Phrase:
    """The surest reading, each word replaced by the spelling that the readings favour there."""
    surest = max(readings, key=lambda phrase: (bool(phrase.words), phrase.confidence))
    rivals = [word for phrase in readings for word in phrase.words]
    words = []
    for word in surest.words:
        slack = 0.7 * (surest.baseline - surest.cap_top)
        votes: defaultdict[str, float] = defaultdict(float)
        for rival in rivals:
            if rival is word or max(abs(rival.x0 - word.x0), abs(rival.x1 - word.x1)) < slack:
                votes[rival.text] += rival.confidence
        text = max(votes, key=votes.__getitem__)
        words.append(word._replace(text=text, confidence=min(votes[text] / len(readings), 1.0)))
    return surest._replace(words=words)
