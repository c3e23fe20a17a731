"""Passages of any length as overlapping windows of one size, for training and for prediction."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.workshop.neural.tagged import Tagged

Arrays = dict[str, NDArray[Any]]
Batch = tuple[Arrays, NDArray[Any]]  # inputs and targets

_DRAWS_OF_TAGS = 4
_WINDOWS_AT_ONCE = 64


def training_windows(
    corpus: list[Tagged], encoded: list[Arrays], labels: Sequence[str], settings: Settings
) -> Iterator[Batch]:
    """Yields batches without end. The targets are the allowed tags, window by token by tag."""
    rng, size = np.random.default_rng(settings["seed"]), settings["window"]
    inputs = {name: _padded([arrays[name] for arrays in encoded]) for name in encoded[0]}
    tags = np.array([
        _padded([tagged.draw_tags(labels, rng) for tagged in corpus]) for _ in range(_DRAWS_OF_TAGS)
    ])  # fmt: skip
    undecided = _padded([tagged.undecided_mask(labels) for tagged in corpus])
    lengths = np.array([len(tagged.passage.words) for tagged in corpus])
    ends, owner = np.cumsum(lengths), np.repeat(np.arange(len(corpus)), lengths)
    weights = np.array([tagged.weight for tagged in corpus])[owner]
    labeled, share = weights * (tags[0, :-1] > 0), settings["labelled_share"]
    running = np.cumsum(share * labeled / labeled.sum() + (1 - share) * weights / weights.sum())
    while True:
        held = np.searchsorted(running, running[-1] * rng.random(settings["batch_size"]))
        end, first = ends[owner[held]], (ends - lengths)[owner[held]]
        starts = np.maximum(
            np.minimum(held - rng.integers(size, size=len(held)), end - size), first
        )
        rows = _rows(starts, size, end[:, None])
        drawn = tags[rng.integers(_DRAWS_OF_TAGS, size=(len(held), 1)), rows]
        allowed = np.eye(2 * len(labels) + 1, dtype=bool)[drawn]
        allowed[..., 1:] |= (undecided[rows] & allowed[..., :1]).repeat(2, axis=-1)
        yield {name: array[rows] for name, array in inputs.items()}, allowed.astype(np.float32)


def averaged_windows(
    predict: Callable[[Arrays], NDArray[Any]], arrays: Arrays, size: int, stride: int
) -> Floats:
    """Each token's mean over the windows that hold it, trusting a window's middle most."""
    count = len(next(iter(arrays.values())))
    last = max(count - size, 0)
    rows = _rows(np.array([*range(0, last, stride), last]), size, count)
    inputs = {name: _padded([array]) for name, array in arrays.items()}
    outputs = np.concatenate([
        predict({name: array[part] for name, array in inputs.items()})
        for part in np.split(rows, range(_WINDOWS_AT_ONCE, len(rows), _WINDOWS_AT_ONCE))
    ])  # fmt: skip
    trust = np.hanning(size + 2)[1:-1, None]
    sums, weights = np.zeros((count + 1, outputs.shape[-1])), np.zeros((count + 1, 1))
    for window, output in zip(rows, outputs, strict=True):
        sums[window] += trust * output
        weights[window] += trust
    return sums[:count] / weights[:count]


def _padded(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """Joins the arrays, with a last row of zeros to fill the windows of short passages."""
    return np.concatenate([*arrays, np.zeros((1, *arrays[0].shape[1:]), arrays[0].dtype)])


def _rows(starts: NDArray[np.intp], size: int, end: int | NDArray[np.intp]) -> NDArray[np.intp]:
    rows = starts[:, None] + np.arange(size)
    return np.where(rows < end, rows, -1)
