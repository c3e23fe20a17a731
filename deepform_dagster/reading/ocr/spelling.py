"""From the network's outputs for each frame to characters (CTC decoding)."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.strip import ALPHABET

Odds = NDArray[np.float32]  # by frame and code
STROKES = "ilI!"  # characters that differ by a few pixels
_STROKE_CODES = [ALPHABET.index(stroke) for stroke in STROKES]
_LARGEST_EXPONENT = 60  # well within what 32 bits hold


class FrameOutputs(NamedTuple):
    """Each array has a row for each frame."""

    codes: NDArray[np.intp]  # into ALPHABET, where a new character starts, or else 0
    doubts: NDArray[np.float32]  # they add up to about minus the log of the text's probability
    lines: NDArray[np.float32]  # the tops of capitals and the baseline, as fractions of HEIGHT
    strokes: Odds  # of each of STROKES


def spell(outputs: NDArray[np.float32]) -> FrameOutputs:
    """Overwrites `outputs`, which are too many to copy."""
    lines = outputs[:, -2:].copy()
    outputs[:, -2:] = -_LARGEST_EXPONENT
    path = outputs.argmax(axis=1)
    odds = cv2.exp(outputs.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT, out=outputs), outputs)
    totals = odds @ np.ones(odds.shape[1], np.float32)
    around = np.concatenate([[0], path, [0]])
    before, after = around[:-2], around[2:]
    frames = np.arange(len(path))

    def chance(codes: NDArray[np.intp] | int, shift: int = 0) -> Any:
        rows = (frames + shift) % len(path) if shift else frames
        return odds[rows, codes] / totals[rows]

    # A character that may come a frame early or late spells the same, which is no doubt.
    early_or_late = (chance(after) * (after > 0) + chance(before) * (before > 0)) * (
        before != after
    )
    nearby = np.minimum(chance(path, -1) + chance(path, 1), 1)
    same = np.where(path == 0, early_or_late, chance(0) * nearby)
    doubts = -np.log(np.minimum(chance(path) + same, 1))
    strokes = np.asarray(odds[:, _STROKE_CODES] / totals[:, None], np.float32)
    return FrameOutputs(path * (path != before), doubts, lines, strokes)
