"""LightGBM as every model here uses it: seeded, quiet, and stored as compressed text."""

import gzip
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.interface import Floats

COMMON_PARAMETERS = {"verbosity": -1, "deterministic": True, "force_col_wise": True, "max_bin": 63}
_BY_OLD_FEATURE = re.compile(r"(?m)^\[?(?:tree_sizes|monotone_constraints|feature_contri)[=:].*\n")


class FeatureTable(NamedTuple):
    names: tuple[str, ...]
    rows: NDArray[np.float32]


@dataclass(frozen=True)
class Trees:
    """A booster that asks for its features by name, so that adding one spoils no stored model."""

    booster: lightgbm.Booster
    columns: tuple[str, ...]

    def predict(self, table: FeatureTable) -> Floats:
        rows = table.rows.take(_positions(self.columns, table.names), axis=1)
        return np.asarray(self.booster.predict(rows, num_threads=1))


def trees_of(booster: lightgbm.Booster, names: tuple[str, ...]) -> Trees:
    """Names a booster's features and drops the unused ones, which would slow each prediction."""
    used = np.flatnonzero(booster.feature_importance()).tolist() or [0]
    renumbered = {str(old): str(new) for new, old in enumerate(used)}
    columns = tuple(names[index] for index in used)
    edits: dict[str, Callable[[list[str]], Iterable[str]]] = {
        "max_feature_idx": lambda _: [str(len(used) - 1)],
        "feature_names": lambda _: columns,
        "feature_infos": lambda infos: [infos[index] for index in used],
        "split_feature": lambda features: [renumbered[each] for each in features],
    }
    text = re.sub(
        rf"(?m)^({'|'.join(edits)})=(.*)",
        lambda line: f"{line[1]}={' '.join(edits[line[1]](line[2].split()))}",
        _BY_OLD_FEATURE.sub("", booster.model_to_string()),
    )
    return Trees(lightgbm.Booster(model_str=text), columns)


@cache
def _positions(columns: tuple[str, ...], names: tuple[str, ...]) -> NDArray[np.intp]:
    position = {name: index for index, name in enumerate(names)}
    if unknown := [name for name in columns if name not in position]:
        raise DeepformError(f"the model needs a feature, {unknown[0]}, that this version lacks")
    return np.array([position[name] for name in columns])


def save_trees(trees: dict[str, Trees], folder: Path) -> None:
    for name, each in trees.items():
        text = each.booster.model_to_string().encode()
        (folder / f"{name}.txt.gz").write_bytes(gzip.compress(text, mtime=0))


def load_trees(folder: Path, unnamed: Callable[[str], tuple[str, ...]]) -> dict[str, Trees]:
    """`unnamed` gives the columns of a booster that was stored without their names."""
    trees = {}
    for path in sorted(folder.glob("*.txt.gz")):
        name = path.name.removesuffix(".txt.gz")
        booster = lightgbm.Booster(model_str=gzip.decompress(path.read_bytes()).decode())
        columns = tuple(booster.feature_name())
        if columns[0] == "Column_0":
            columns = unnamed(name)
        if len(columns) != booster.num_feature():
            raise DeepformError(f"{path} has features that this version does not know: train again")
        trees[name] = Trees(booster, columns)
    return trees
