"""Stores LightGBM's trees as its own text, and predicts with them in NumPy.

A document has only dozens of candidates. For so few rows, testing every node at once is several
times faster than LightGBM's walk down each tree, and reading needs no import of LightGBM.
"""

import gzip
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.interface import Floats

BATCH_ROWS = 256  # each row takes memory for every node


class FeatureTable(NamedTuple):
    names: tuple[str, ...]
    rows: NDArray[np.float32]  # never NaN


class Trees:
    """A booster that asks for its features by name, so that adding one spoils no stored model.

    A node that sends a row right rules out the leaves on its left. The row ends in the leftmost
    leaf that no node rules out (Lucchese and others, "QuickScorer", 2015).
    """

    def __init__(self, text: str, columns: tuple[str, ...]) -> None:
        self.text, self.columns = text, columns
        self._objective = "".join(_lines(text, "objective")).partition(" ")[0]
        self._classes = int(_lines(text, "num_class")[0])
        leaves = np.array(_lines(text, "num_leaves"), dtype=np.intp)
        features = _by_tree(text, "split_feature", leaves - 1).astype(np.intp)
        thresholds = _by_tree(text, "threshold", leaves - 1)
        # Many nodes make the same test, which is then made once.
        distinct, numbers = np.unique(thresholds, return_inverse=True)
        tests, test_of_node = np.unique(features * len(distinct) + numbers, return_inverse=True)
        self._features, self._thresholds = tests // len(distinct), distinct[tests % len(distinct)]
        self._test_of_node = np.ascontiguousarray(test_of_node.T)
        ruled_out, self._values = _in_order(text, leaves)
        self._ruled_out = np.ascontiguousarray(ruled_out.T)[:, :, None]
        self._first_leaves = np.arange(0, self._values.size, self._values.shape[1])[:, None]
        self._positions: tuple[tuple[str, ...], NDArray[np.intp]] = ((), self._features)

    def predict(self, table: FeatureTable) -> Floats:
        """Gives what LightGBM's `predict` does."""
        if self._positions[0] is not table.names:
            self._positions = table.names, _positions(self.columns, table.names)[self._features]
        rows = table.rows.take(self._positions[1], axis=1)
        batches = range(0, len(rows), BATCH_ROWS)
        scores = np.concatenate([self._sums(rows[at : at + BATCH_ROWS]) for at in batches])
        if self._objective == "multiclass":
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            return np.asarray(odds / odds.sum(axis=1, keepdims=True))
        return 1 / (1 + np.exp(-scores[:, 0])) if self._objective == "binary" else scores[:, 0]

    def _sums(self, rows: NDArray[np.float32]) -> Floats:
        """Adds up the leaves' values, by row and class."""
        goes_right = (rows > self._thresholds).T.astype(self._ruled_out.dtype, order="C")
        by_node = goes_right.take(self._test_of_node, axis=0)
        by_node *= self._ruled_out
        ruled_out = np.bitwise_or.reduce(by_node)
        leaves = np.bitwise_count(ruled_out & ~(ruled_out + 1)).astype(np.intp)
        values = self._values.take(leaves + self._first_leaves)
        return np.asarray(values.reshape(-1, self._classes, len(rows)).sum(axis=0).T)


def _lines(text: str, key: str) -> list[str]:
    return re.findall(rf"\n{key}=(.*)", text)


def _by_tree(text: str, key: str, counts: NDArray[np.intp]) -> Floats:
    """Gives a row of numbers for each tree, filled up with zeros."""
    table = np.zeros((len(counts), max(counts.max(), 1)))
    numbers = np.array(" ".join(_lines(text, key)).split(), dtype=np.float64)
    table[np.arange(table.shape[1]) < counts[:, None]] = numbers
    return table


def _in_order(text: str, leaves: NDArray[np.intp]) -> tuple[NDArray[Any], Floats]:
    """Gives the leaves left of each node as bits, and the leaves' values from left to right."""
    left, right = (
        _by_tree(text, f"{side}_child", leaves - 1).astype(np.intp) for side in ("left", "right")
    )
    trees, nodes = np.arange(len(leaves)), left.shape[1]
    # A child follows its parent. Leaf n is numbered -n - 1, so leaves index these from the end.
    sizes = np.ones((len(leaves), 2 * nodes + 1), dtype=np.intp)
    starts = np.zeros_like(sizes)
    is_node = np.arange(nodes) < leaves[:, None] - 1
    for node in reversed(range(nodes)):
        sizes[:, node] = sizes[trees, left[:, node]] + sizes[trees, right[:, node]]
    on_left = np.take_along_axis(sizes, left, axis=1) * is_node
    for node in range(nodes):
        real = np.flatnonzero(is_node[:, node])
        starts[real, left[real, node]] = starts[real, node]
        starts[real, right[real, node]] = starts[real, node] + on_left[real, node]
    bits = np.min_scalar_type(2 ** (nodes + 1) - 1)
    ruled_out = ((1 << on_left.astype(bits)) - 1) << starts[:, :nodes].astype(bits)
    tree, leaf = np.nonzero(np.arange(nodes + 1) < leaves[:, None])
    values = np.zeros((len(leaves), nodes + 1))
    values[tree, starts[tree, ~leaf]] = _by_tree(text, "leaf_value", leaves)[tree, leaf]
    return ruled_out, values


@cache
def _positions(columns: tuple[str, ...], names: tuple[str, ...]) -> NDArray[np.intp]:
    position = {name: index for index, name in enumerate(names)}
    if unknown := [name for name in columns if name not in position]:
        raise DeepformError(f"the model needs a feature, {unknown[0]}, that this version lacks")
    return np.array([position[name] for name in columns])


def save_trees(trees: dict[str, Trees], folder: Path) -> None:
    for name, each in trees.items():
        (folder / f"{name}.txt.gz").write_bytes(gzip.compress(each.text.encode(), mtime=0))


def load_trees(folder: Path, unnamed: Callable[[str], tuple[str, ...]]) -> dict[str, Trees]:
    """`unnamed` gives the columns of a booster that was stored without their names."""
    trees = {}
    for path in sorted(folder.glob("*.txt.gz")):
        name = path.name.removesuffix(".txt.gz")
        text = gzip.decompress(path.read_bytes()).decode()
        stored = tuple(_lines(text, "feature_names")[0].split())
        columns = unnamed(name) if stored[0] == "Column_0" else stored
        if len(columns) != len(stored):
            raise DeepformError(f"{path} has features that this version does not know: train again")
        trees[name] = Trees(text, columns)
    return trees
