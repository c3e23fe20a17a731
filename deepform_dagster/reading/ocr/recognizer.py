"""Reads phrases with one of our two small networks (see training/recognizer)."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.spelling import FrameOutputs, spell
from deepform_dagster.reading.ocr.strip import ALPHABET, FRAME, GAP, GAP_SHADE, HEIGHT, STRIDE
from deepform_dagster.reading.ocr.strokes import weigh_strokes

if TYPE_CHECKING:
    import onnxruntime

QUICK = Path(__file__).with_name("quick.onnx")
CAREFUL = Path(__file__).with_name("careful.onnx")
STRIP_WIDTH = 2000  # short enough that the network's layers stay in the processor's cache
SPACE, ZERO, ONE, NINE = map(ALPHABET.index, " 019")
SPACE_WIDTH = 0.4  # of a capital's height
NARROWEST_SPACE = 0.5  # likewise, of the paper between the digits of two numbers
INK = 110  # of 255
_CHARACTERS = np.frombuffer(ALPHABET.encode(), np.uint8)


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
    confidence: float  # the probability that every character is right


class Phrase(NamedTuple):
    words: list[Word]
    cap_top: float
    baseline: float

    @property
    def confidence(self) -> float:
        return prod([word.confidence for word in self.words])

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])


class _LaidOutCrops(NamedTuple):
    """Crops scaled to one height and laid end to end, with gaps before, between and after."""

    image: Image
    crops: list[Crop]
    starts: NDArray[np.intp]  # each crop's first column, and where another would start
    margins: NDArray[np.intp]  # shown on either side of each crop, in the page's pixels


def recognize(
    ink: Image, crops: list[Crop], network: Path, *, is_flipped: bool = False
) -> list[Phrase]:
    """A phrase for each crop. `is_flipped` turns each by 180 degrees, and spoils the positions."""
    if not crops:
        return []
    strip = _lay_out(ink, crops, is_flipped)
    parts = zip(*_frames(strip, network), strict=True)
    return _decode(FrameOutputs(*map(np.concatenate, parts)), strip)


def run_network(network: Path, image: Image) -> NDArray[np.float32]:
    """The outputs for each frame of a strip."""
    feed = {"strips": image[None, None] * np.float32(1 / 255)}
    outputs: NDArray[np.float32] = _session(network).run(None, feed)[0][0]
    return outputs


@cache
def _session(network: Path) -> "onnxruntime.InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every width of strip
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


def _lay_out(ink: Image, crops: list[Crop], is_flipped: bool) -> _LaidOutCrops:
    lefts, tops, rights, bottoms, stretches = np.array(crops).T
    heights = bottoms - tops
    margins = np.maximum(np.rint(heights / 9), 1).astype(np.intp)
    widths = (rights - lefts + 2 * margins) * HEIGHT / heights * stretches
    widths = np.maximum(np.rint(widths / STRIDE), 1).astype(np.intp) * STRIDE
    starts = np.cumsum(np.append(0, widths) + GAP)
    image = np.full((HEIGHT, starts[-1]), GAP_SHADE, np.uint8)
    places = zip(crops, margins.tolist(), starts.tolist(), widths.tolist(), strict=False)
    for (x0, top, x1, bottom, _), margin, start, width in places:
        piece = _cut(ink, x0 - margin, top, x1 + margin, bottom, width)
        image[:, start : start + width] = piece[::-1, ::-1] if is_flipped else piece
    return _LaidOutCrops(image, crops, starts, margins)


def _cut(ink: Image, x0: int, top: int, x1: int, bottom: int, width: int) -> cv2.typing.MatLike:
    piece = ink[max(top, 0) : bottom, max(x0, 0) : x1]
    if piece.shape != (bottom - top, x1 - x0):
        outside = [-top, bottom - len(ink)], [-x0, x1 - ink.shape[1]]
        piece = np.pad(piece, np.maximum(outside, 0))
    method = cv2.INTER_AREA if 0.65 * len(piece) > HEIGHT else cv2.INTER_LINEAR
    scaled = cv2.resize(piece, (width, HEIGHT), interpolation=method)
    return cv2.convertScaleAbs(scaled, alpha=255 / max(cv2.norm(scaled, cv2.NORM_INF), 100))


def _frames(strip: _LaidOutCrops, network: Path) -> Iterator[FrameOutputs]:
    """Of the strip's parts in turn. Each is cut in a gap, which both neighbors are shown."""
    first = 0
    for start in strip.starts[1:].tolist():
        is_last = start == strip.starts[-1]
        if start - first > STRIP_WIDTH or is_last:
            frames = spell(run_network(network, strip.image[:, first:start]))
            shared = GAP // 2 // FRAME
            own = slice(shared if first else 0, None if is_last else -shared)
            yield FrameOutputs(*(each[own] for each in frames))  # type: ignore[arg-type]
            first = start - GAP


def _decode(frames: FrameOutputs, strip: _LaidOutCrops) -> list[Phrase]:
    # A crop owns its frames and one of the gap on either side.
    firsts, ends = strip.starts[:-1] // FRAME - 1, (strip.starts[1:] - GAP) // FRAME + 1
    letters = np.flatnonzero(frames.codes > SPACE)
    owners = np.searchsorted(firsts, letters, "right") - 1
    is_owned = (owners >= 0) & (letters < ends[owners])
    letters, owners = letters[is_owned], owners[is_owned]
    if not len(letters):
        return [Phrase([], crop.top, crop.bottom) for crop in strip.crops]

    lefts, tops, rights, bottoms, _ = np.array(strip.crops).T
    counts = np.maximum(np.bincount(owners, minlength=len(firsts)), 1)
    cap_tops, baselines = (
        tops + (bottoms - tops) * np.bincount(owners, line, len(firsts)) / counts
        for line in frames.lines[letters].T
    )
    caps = np.maximum(baselines - cap_tops, (bottoms - tops) / 4)

    starts = _word_starts(frames, strip, letters, owners)
    owner = owners[starts]
    is_first = np.diff(owner, prepend=-1) > 0
    is_last = np.append(is_first[1:], True)
    # Words part midway between their nearest letters.
    middles = (letters[starts - 1] + letters[starts] + 1) / 2
    step = ((rights - lefts + 2 * strip.margins) / (ends - firsts - 2))[owner]
    parting = (lefts - strip.margins)[owner] + step * (middles - firsts[owner] - 1)
    half_space = SPACE_WIDTH * caps[owner] / 2
    x0 = np.where(is_first, lefts[owner], parting + half_space)
    x1 = np.maximum(np.where(is_last, rights[owner], np.roll(parting, -1) - half_space), x0 + 1)
    opening = np.where(is_first, firsts[owner], middles.astype(np.intp))
    closing = np.where(is_last, ends[owner], np.roll(opening, -1))
    doubt_before = np.append(0, np.cumsum(frames.doubts, dtype=np.float64))
    confidences = np.exp(doubt_before[opening] - doubt_before[closing])

    text = _CHARACTERS[frames.codes[letters]].tobytes().decode()
    strokes = frames.strokes[letters]
    words = []
    spans = pairwise([*starts.tolist(), len(text)])
    for (a, b), left, right, sure in zip(
        spans, x0.tolist(), x1.tolist(), confidences.tolist(), strict=True
    ):
        spelling, sure = weigh_strokes(text[a:b], strokes[a:b], sure)
        words.append(Word(spelling, left, right, sure))
    bounds = pairwise(np.searchsorted(owner, np.arange(len(firsts) + 1)).tolist())
    lines = zip(strip.crops, bounds, baselines.tolist(), caps.tolist(), strict=True)
    return [
        Phrase(words[a:b], baseline - cap, baseline) if a < b else Phrase([], crop.top, crop.bottom)
        for crop, (a, b), baseline, cap in lines
    ]


def _word_starts(
    frames: FrameOutputs, strip: _LaidOutCrops, letters: NDArray[np.intp], owners: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Positions among the letters."""
    is_spaced = np.diff(np.cumsum(frames.codes == SPACE)[letters]) > 0
    # A 1 is narrower than its place, and the network can take the rest for a space.
    codes = frames.codes[letters]
    is_digit, is_one = (codes >= ZERO) & (codes <= NINE), codes == ONE
    is_suspect = is_spaced & is_digit[:-1] & is_digit[1:] & (is_one[:-1] | is_one[1:])
    for index in np.flatnonzero(is_suspect).tolist():
        left, right = letters[index : index + 2].tolist()
        top, bottom = (round(HEIGHT * line) for line in frames.lines[left].tolist())
        between = strip.image[max(top, 0) : bottom, left * FRAME : (right + 1) * FRAME]
        blank_columns = np.count_nonzero(between.max(axis=0, initial=0) < INK)
        is_spaced[index] = blank_columns >= NARROWEST_SPACE * (bottom - top)
    return np.flatnonzero(np.append(True, is_spaced | (np.diff(owners) > 0)))
