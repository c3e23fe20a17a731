"""Reading phrases with our own small network (see training/recognizer)."""

from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from math import exp, prod
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.lookalikes import settle
from deepform_dagster.reading.ocr.spelling import spell
from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, GAP, GAP_SHADE, HEIGHT, STRIDE

WEIGHTS = Path(__file__).with_name("recognizer.onnx")
STRIP_WIDTH = 1500  # short enough that the network's layers stay in the processor's cache
SPACE = ALPHABET.index(" ")
SPACE_WIDTH = 0.4  # of a capital's height
NARROWEST_SPACE = 0.5  # likewise, of the paper between the digits of two numbers
INK = 110  # of 255


class Crop(NamedTuple):
    """Where a phrase's ink starts and ends, and the rows to show the network."""

    x0: int
    top: int
    x1: int
    bottom: int
    stretch: float  # horizontally


class Word(NamedTuple):
    text: str
    x0: float
    x1: float
    confidence: float  # the network's probability that every character is right


class Phrase(NamedTuple):
    words: list[Word]
    cap_top: float
    baseline: float

    @property
    def confidence(self) -> float:
        return prod(word.confidence for word in self.words)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class _Frames(NamedTuple):
    codes: list[int]  # into ALPHABET, where a new character starts
    doubts: list[float]
    cap_tops: list[float]
    baselines: list[float]
    piece: Image  # that the network saw


@cache
def _session() -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every width of strip
    return onnxruntime.InferenceSession(WEIGHTS, options, providers=["CPUExecutionProvider"])


def recognize(ink: Image, crops: list[Crop], *, is_flipped: bool = False) -> list[Phrase]:
    """A phrase for each crop. `is_flipped` turns each by 180 degrees, and spoils the positions."""
    pieces = [_cut(ink, crop) for crop in crops]
    if is_flipped:
        pieces = [piece[::-1, ::-1] for piece in pieces]
    outputs = (output for group in _groups(pieces) for output in _run(group))
    return [_decode(output, crop) for output, crop in zip(outputs, crops, strict=True)]


def _margin(crop: Crop) -> int:
    return max(round((crop.bottom - crop.top) / 9), 1)


def _cut(ink: Image, crop: Crop) -> Image:
    x0, x1 = crop.x0 - _margin(crop), crop.x1 + _margin(crop)
    piece = ink[max(crop.top, 0) : crop.bottom, max(x0, 0) : x1]
    if piece.shape != (crop.bottom - crop.top, x1 - x0):
        outside = [-crop.top, crop.bottom - len(ink)], [-x0, x1 - ink.shape[1]]
        piece = np.pad(piece, np.maximum(outside, 0))
    scale = HEIGHT / len(piece)
    width = max(round((x1 - x0) * scale * crop.stretch / STRIDE), 1) * STRIDE
    method = cv2.INTER_AREA if scale < 0.65 else cv2.INTER_LINEAR
    piece = np.asarray(cv2.resize(piece, (width, HEIGHT), interpolation=method))
    darkest = max(cv2.minMaxLoc(piece)[1], 100)
    return np.asarray(cv2.convertScaleAbs(piece, alpha=255 / darkest))


def _groups(pieces: list[Image]) -> Iterator[list[Image]]:
    start = width = 0
    for end, piece in enumerate(pieces, 1):
        width += piece.shape[1] + GAP
        if width > STRIP_WIDTH or end == len(pieces):
            yield pieces[start:end]
            start, width = end, 0


def _run(pieces: list[Image]) -> Iterator[_Frames]:
    """The frames of each piece, with one frame of the gap on either side."""
    gap = np.full((HEIGHT, GAP), GAP_SHADE, np.uint8)
    strip = np.hstack([gap, *(part for piece in pieces for part in (piece, gap))])
    outputs = _session().run(None, {"strips": strip[None, None] * np.float32(1 / 255)})[0][0]
    outputs = np.ascontiguousarray(outputs.T)
    odds = np.exp(outputs[:-2] - outputs[:-2].max(axis=0))
    codes, doubts = spell(odds / odds.sum(axis=0))
    cap_tops, baselines = outputs[-2:].tolist()
    start = GAP // FRAME
    for piece in pieces:
        end = start + piece.shape[1] // FRAME
        span = slice(start - 1, end + 1)
        yield _Frames(codes[span], doubts[span], cap_tops[span], baselines[span], piece)
        start = end + GAP // FRAME


def _decode(frames: _Frames, crop: Crop) -> Phrase:
    letters = [frame for frame, code in enumerate(frames.codes) if code > SPACE]
    if not letters:
        return Phrase([], crop.top, crop.bottom)
    height, margin = crop.bottom - crop.top, _margin(crop)
    baseline = crop.top + height * fmean([frames.baselines[frame] for frame in letters])
    cap_top = crop.top + height * fmean([frames.cap_tops[frame] for frame in letters])
    cap = max(baseline - cap_top, height / 4)
    step = (crop.x1 - crop.x0 + 2 * margin) / (len(frames.codes) - 2)
    words = []
    text, first, x0 = "", 0, float(crop.x0)
    for frame, following in zip_longest(letters, letters[1:]):
        text += ALPHABET[frames.codes[frame]]
        if following is None:
            last, x1 = len(frames.codes), float(crop.x1)
        elif SPACE in frames.codes[frame:following] and not _is_unspaced(frames, frame, following):
            last = (frame + following + 1) // 2
            x1 = crop.x0 - margin + step * (frame + following - 1) / 2 - SPACE_WIDTH * cap / 2
        else:
            continue
        words.append(Word(settle(text), x0, max(x1, x0 + 1), exp(-sum(frames.doubts[first:last]))))
        text, first, x0 = "", last, x1 + SPACE_WIDTH * cap
    return Phrase(words, baseline - cap, baseline)


def _is_unspaced(frames: _Frames, left: int, right: int) -> bool:
    """A 1 is narrower than its place, and the network can take the rest for a space."""
    pair = ALPHABET[frames.codes[left]] + ALPHABET[frames.codes[right]]
    if "1" not in pair or not pair.isdigit():
        return False
    top, bottom = round(HEIGHT * frames.cap_tops[left]), round(HEIGHT * frames.baselines[left])
    between = frames.piece[max(top, 0) : bottom, max(left - 1, 0) * FRAME : right * FRAME]
    blank_columns = np.count_nonzero(between.max(axis=0, initial=0) < INK)
    return bool(blank_columns < NARROWEST_SPACE * (bottom - top))
