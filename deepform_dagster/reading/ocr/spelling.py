"""From the network's outputs for each frame to characters (CTC decoding)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.strip import ALPHABET

Odds = NDArray[np.float32]  # by frame and code
STROKES = "ilI!"  # characters that differ by a few pixels
_STROKE_CODES = [ALPHABET.index(stroke) for stroke in STROKES]
_LARGEST_EXPONENT = 80  # that 32 bits hold


class Frames(NamedTuple):
    """Each array has a row for each frame."""

    codes: NDArray[np.intp]  # into ALPHABET, where a new character starts, or else 0
    doubts: NDArray[np.float32]  # they add up to about minus the log of the text's probability
    lines: NDArray[np.float32]  # the tops of capitals and the baseline, as fractions of HEIGHT
    strokes: Odds  # of each of STROKES


def spell(outputs: NDArray[np.float32]) -> Frames:
    odds = np.minimum(outputs[:, :-2], _LARGEST_EXPONENT)
    np.exp(odds, out=odds)
    odds /= (odds @ np.ones(len(ALPHABET), np.float32))[:, None]
    path = odds.argmax(axis=1)
    around = np.concatenate([[0], path, [0]])
    before, after = around[:-2], around[2:]
    # A character that may come a frame early or late spells the same, which is no doubt.
    frames = np.arange(len(path))
    early_or_late = odds[frames, after] * (after > 0) + odds[frames, before] * (before > 0)
    nearby = odds[frames - 1, path] + odds[(frames + 1) % len(path), path]
    same = np.where(
        path == 0, early_or_late * (before != after), odds[:, 0] * np.minimum(nearby, 1)
    )
    doubts = -np.log(np.minimum(odds[frames, path] + same, 1))
    return Frames(path * (path != before), doubts, outputs[:, -2:].copy(), odds[:, _STROKE_CODES])
