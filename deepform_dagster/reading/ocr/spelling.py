"""From the network's odds for each frame to characters (CTC decoding)."""

import numpy as np
from numpy.typing import NDArray

Odds = NDArray[np.float32]  # by code and frame


def spell(odds: Odds) -> tuple[list[int], list[float]]:
    """For each frame, the code of the character that starts there (or 0), and a doubt.

    Doubts add up to about minus the log of the probability that the text is right.
    """
    path = odds.argmax(axis=0)
    return np.where(path != np.roll(path, 1), path, 0).tolist(), _doubts(odds, path).tolist()


def _doubts(odds: Odds, path: NDArray[np.intp]) -> NDArray[np.float32]:
    """A character that may come a frame early or late spells the same, which is no doubt."""
    frames = np.arange(len(path))
    before, after = np.roll(path, 1), np.roll(path, -1)
    early = odds[after, frames] * (after > 0)
    late = odds[before, frames] * (before > 0)
    nearby = odds[path, frames - 1] + odds[path, np.roll(frames, -1)]
    same = np.where(path == 0, (early + late) * (before != after), odds[0] * np.minimum(nearby, 1))
    doubts: NDArray[np.float32] = -np.log(np.minimum(odds[path, frames] + same, 1))
    return doubts
