"""Reads the words in a gray image of a page, and finds which way up it is."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.misreadings import mend
from deepform_dagster.reading.ocr.deskew import Image, turn
from deepform_dagster.reading.ocr.ink import Boxes, find_ink, without_dither
from deepform_dagster.reading.ocr.layout import find_phrases
from deepform_dagster.reading.ocr.phrases import legibility, read_phrases
from deepform_dagster.reading.ocr.recognizer import CAREFUL, Crop, Phrase, Word, recognize
from deepform_dagster.reading.ocr.survey import Lie, Survey

ENGINE_VERSION = "4"  # change it with the weights, or with anything else that changes the words
TEXT_HEIGHTS = (12, 22)  # pixels; a page with smaller or larger text is rescaled
MAX_ENLARGED_PIXELS = 16_000_000
SMALLEST_SIDE = 8
LEGIBLE = 0.4  # a trial this good settles which way the lines run
UPRIGHT = 0.6  # and one this good, which way up they are


class ImageText(NamedTuple):
    """In pixels of the upright image, from its top left."""

    words: list[str]
    boxes: NDArray[np.float32]
    confidences: NDArray[np.float32]
    angle: float  # degrees clockwise that turn the image upright
    width: int
    height: int


class _LevelPage(NamedTuple):
    """A page made level, flat and of a size to read, with its phrases found."""

    ink: Image
    boxes: Boxes
    text_height: float
    scale: float
    angle: float

    def flipped(self) -> "_LevelPage":
        height, width = self.ink.shape
        boxes = np.array([width, height] * 2, np.int32) - self.boxes[:, [2, 3, 0, 1]]
        return self._replace(ink=turn(self.ink, 180), boxes=boxes, angle=self.angle + 180)


def read_image(image: Image, *, is_upright: bool = False) -> ImageText:
    """`is_upright` says that the image needs no turning at all, not even for skew."""
    level = _upright_page(image, is_upright) if min(image.shape) >= SMALLEST_SIDE else None
    if level is None:
        return _image_text([], 1.0, 0.0, image)
    phrases = read_phrases(level.ink, level.boxes, level.text_height)
    if not _is_print(phrases):
        return _image_text([], 1.0, 0.0, image)
    return _image_text(phrases, level.scale, level.angle, image)


def read_word(image: Image) -> list[str]:
    """A few opinions on a clean picture of one word that is as high as its line."""
    ink = np.asarray(cv2.absdiff(image, np.full_like(image, np.median(image))), np.uint8)
    crops = [Crop(0, 0, ink.shape[1], len(ink), stretch) for stretch in (1.1, 1.35, 1.6)]
    return [phrase.text.replace(" ", "") for phrase in recognize(ink, crops, CAREFUL)]


def _is_print(phrases: list[Phrase]) -> bool:
    """Dirt, handwriting and ink showing through from the other side give few sure words."""
    words = [word for phrase in phrases for word in phrase.words]
    sure = sum(word.confidence > 0.8 and sum(map(str.isalnum, word.text)) > 2 for word in words)
    return sure >= 3 or sure > len(words) / 5


def _upright_page(image: Image, is_upright: bool) -> _LevelPage | None:
    image = without_dither(image)
    survey = Survey(image)
    quarter_turns = survey.quarter_turns()
    if is_upright and quarter_turns:
        return _prepare(image, survey.lie(0, is_level=True))
    best, best_score = None, -1.0
    for quarter_turn in quarter_turns:
        level = _prepare(image, survey.lie(quarter_turn, is_level=False))
        trial = partial(legibility, level.ink, level.boxes, level.text_height)
        as_it_lies = trial(is_flipped=False)
        flipped = trial(is_flipped=True) if as_it_lies < UPRIGHT else 0.0
        if quarter_turn == 0:
            as_it_lies += 0.05  # what cannot be read either way stays as it is
        if max(as_it_lies, flipped) > best_score:
            best_score = max(as_it_lies, flipped)
            best = level.flipped() if flipped > as_it_lies else level
        if best_score > LEGIBLE:
            break
    return best


def _prepare(image: Image, lie: Lie) -> _LevelPage:
    scale = 1.0
    if lie.text_height > TEXT_HEIGHTS[1]:
        scale = max(19 / lie.text_height, SMALLEST_SIDE / min(image.shape))
    elif lie.text_height < TEXT_HEIGHTS[0]:
        scale = max(min(16 / lie.text_height, (MAX_ENLARGED_PIXELS / image.size) ** 0.5), 1.0)
    if scale != 1.0:
        method = cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR
        image = np.asarray(cv2.resize(image, None, fx=scale, fy=scale, interpolation=method))
    text_height = lie.text_height * scale
    ink = find_ink(turn(image, lie.angle), text_height)
    return _LevelPage(ink, find_phrases(ink, text_height), text_height, scale, lie.angle)


def _in_reading_order(phrases: list[Phrase]) -> list[Phrase]:
    rows: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.baseline):
        if rows and phrase.baseline - rows[-1][0].baseline < (phrase.baseline - phrase.cap_top) / 2:
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [phrase for row in rows for phrase in sorted(row, key=lambda p: p.words[0].x0)]


def _mended(word: Word) -> Iterator[Word]:
    """The word, or the words that it turns out to be."""
    text, x0 = mend(word.text), word.x0
    pitch = (word.x1 - word.x0) / len(text)
    for part in text.split():
        yield Word(part, x0, x0 + pitch * len(part), word.confidence)
        x0 += pitch * (len(part) + 1)


def _image_text(phrases: list[Phrase], scale: float, angle: float, image: Image) -> ImageText:
    height, width = image.shape[:: -1 if round(angle / 90) % 2 else 1]
    words, boxes = [], []
    for phrase in _in_reading_order(phrases):
        # As high as a text layer's boxes: a font's ascent and descent, measured in capitals.
        cap = phrase.baseline - phrase.cap_top
        y0, y1 = phrase.baseline - 1.26 * cap, phrase.baseline + 0.3 * cap
        mended = [part for word in phrase.words for part in _mended(word)]
        words += mended
        boxes += [(word.x0, y0, word.x1, y1) for word in mended]
    scaled = np.array(boxes).reshape(-1, 4) / scale
    return ImageText(
        [word.text for word in words],
        np.clip(scaled, 0, [width, height] * 2).astype(np.float32),
        np.array([word.confidence for word in words], np.float32),
        angle,
        width,
        height,
    )
