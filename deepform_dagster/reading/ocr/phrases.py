"""Deciding what to read: most phrases once, doubtful ones again, and little of dense prose."""

import numpy as np

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.ink import Boxes
from deepform_dagster.reading.ocr.recognizer import Crop, Phrase, recognize

LONG_LINE = 32  # times its height: about 55 characters with no column gap
PROSE_LINES = 25  # a page with fewer long lines is read in full
OPENING = 11  # times its height: how much of a long line shows whether it is prose
STRETCH = 1.15
STRETCH2 = 1.25
DOUBTFUL = 0.12
SECOND_LOOKS = 60  # phrases on a page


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
    return [phrase for phrase in [*phrases, *prose.values()] if phrase.words]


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
    """Replaces doubtful phrases by surer readings, cropped where the network saw the line."""
    doubtful = [
        index
        for index, (crop, phrase) in enumerate(zip(crops, phrases, strict=True))
        if phrase.doubt > DOUBTFUL and crop.x1 - crop.x0 < LONG_LINE * (crop.bottom - crop.top)
    ]
    doubtful = sorted(doubtful, key=lambda index: crops[index].top)[:SECOND_LOOKS]
    closer = []
    for index in doubtful:
        _, cap_top, baseline, _ = phrases[index]
        cap = baseline - cap_top
        top, bottom = round(cap_top - 0.2 * cap), round(baseline + 0.33 * cap)
        closer.append(crops[index]._replace(top=top, bottom=bottom, stretch=STRETCH2))
    for index, phrase in zip(doubtful, recognize(ink, closer), strict=True):
        if phrase.words and phrase.doubt < phrases[index].doubt:
            phrases[index] = phrase
