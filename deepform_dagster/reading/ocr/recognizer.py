"""Reading phrases with our own small network (see training/recognizer)."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, GAP, HEIGHT

WEIGHTS = Path(__file__).with_name("recognizer.onnx")
STRIP_WIDTH = 1500  # short enough that the network's layers stay in the processor's cache
SPACE = ALPHABET.index(" ")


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
    confidence: float  # the probability of its least sure character


class Phrase(NamedTuple):
    words: list[Word]
    cap_top: float
    baseline: float
    doubt: float  # minus the log of the probability that every character is right

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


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
    width = max(round((x1 - x0) * scale * crop.stretch / FRAME), 1) * FRAME
    method = cv2.INTER_AREA if scale < 0.65 else cv2.INTER_LINEAR
    piece = np.asarray(cv2.resize(piece, (width, HEIGHT), interpolation=method))
    return np.asarray(cv2.convertScaleAbs(piece, alpha=255 / max(int(piece.max()), 100)))


def _groups(pieces: list[Image]) -> Iterator[list[Image]]:
    start = width = 0
    for end, piece in enumerate(pieces, 1):
        width += piece.shape[1] + GAP
        if width > STRIP_WIDTH or end == len(pieces):
            yield pieces[start:end]
            start, width = end, 0


def _run(pieces: list[Image]) -> Iterator[NDArray[np.float32]]:
    """For each piece, the outputs by frame, with one frame of the gap on either side."""
    gap = np.zeros((HEIGHT, GAP), np.uint8)
    strip = np.hstack([gap, *(part for piece in pieces for part in (piece, gap))])
    outputs = _session().run(None, {"strips": strip[None, None] * np.float32(1 / 255)})[0][0, :, 0]
    odds = np.exp(outputs[:-2] - outputs[:-2].max(axis=0))
    outputs[:-2] = odds / odds.sum(axis=0)
    outputs = np.ascontiguousarray(outputs.T)
    start = GAP // FRAME
    for piece in pieces:
        end = start + piece.shape[1] // FRAME
        yield outputs[start - 1 : end + 1]
        start = end + GAP // FRAME


def _characters(outputs: NDArray[np.float32]) -> list[tuple[int, int, float]]:
    """Each character's code, frame and probability.

    A character may be announced in either of two frames, so doubt between it and "nothing new" in
    the next frame is no doubt at all. Doubt in any other frame may be a missed character, and
    counts against the one before.
    """
    odds = outputs[:, :-2]
    codes, best = odds.argmax(axis=1).tolist(), odds.max(axis=1).tolist()
    characters: list[tuple[int, int, float]] = []
    for frame, (code, chance) in enumerate(zip(codes, best, strict=True)):
        is_new = code and (frame == 0 or code != codes[frame - 1])
        if chance < 0.98:
            beside = set(codes[max(frame - 1, 0) : frame + 2])
            if code and not is_new:
                beside.add(0)
            elif code and code not in codes[frame + 1 : frame + 2]:
                beside = {code}
                chance += float(odds[max(frame - 1, 0) : frame + 2 : 2, code].sum()) / 2
            chance = min(chance + sum(float(odds[frame, c]) for c in beside - {code}), 1.0)
        if is_new:
            characters.append((code, frame, chance))
        elif characters and chance < characters[-1][2]:
            characters[-1] = (*characters[-1][:2], chance)
    return characters


def _decode(outputs: NDArray[np.float32], crop: Crop) -> Phrase:
    height, margin = crop.bottom - crop.top, _margin(crop)
    step = (crop.x1 - crop.x0 + 2 * margin) / (len(outputs) - 2)
    characters = _characters(outputs)
    spelled: list[list[tuple[int, int, float]]] = [[]]
    for character in characters:
        if character[0] == SPACE:
            spelled.append([])
        else:
            spelled[-1].append(character)
    spelled = [letters for letters in spelled if letters]
    if not spelled:
        return Phrase([], crop.top, crop.bottom, 0.0)
    frames = [frame for _, frame, _ in characters]
    cap_top, baseline = (crop.top + height * outputs[frames, -2:].mean(axis=0)).tolist()
    cap = max(baseline - cap_top, height / 4)
    middles = [
        crop.x0 - margin + step * ((before[-1][1] + after[0][1]) / 2 - 0.5)
        for before, after in zip(spelled, spelled[1:], strict=False)
    ]
    starts = [crop.x0, *(x + 0.2 * cap for x in middles)]
    ends = [*(x - 0.2 * cap for x in middles), crop.x1]
    words = [
        Word(
            "".join(ALPHABET[c[0]] for c in letters),
            x0,
            max(x1, x0 + 1),
            min(c[2] for c in letters),
        )
        for letters, x0, x1 in zip(spelled, starts, ends, strict=True)
    ]
    doubt = -float(np.log([c[2] for letters in spelled for c in letters]).sum())
    return Phrase(words, baseline - cap, baseline, doubt)
