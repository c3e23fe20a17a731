"""LightGBM as every model here is trained with it: seeded, quiet, and with named features."""

import re
from collections.abc import Callable, Iterable

import lightgbm
import numpy as np

from deepform_dagster.models.trees import Trees

COMMON_PARAMETERS = {"verbosity": -1, "deterministic": True, "force_col_wise": True, "max_bin": 63}
_BY_OLD_FEATURE = re.compile(r"(?m)^\[?(?:tree_sizes|monotone_constraints|feature_contri)[=:].*\n")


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
    return Trees(lightgbm.Booster(model_str=text).model_to_string(), columns)
