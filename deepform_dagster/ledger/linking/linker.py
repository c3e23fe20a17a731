"""The one record linker: block, filter, score with LightGBM, cluster."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import lightgbm as lgb
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.linking import blocking
from deepform_dagster.ledger.linking.blocking import Integers
from deepform_dagster.ledger.linking.clustering import Traits, cluster

Features = dict[str, NDArray[np.float32]]

MODELS = Path(__file__).parent / "models"
_LEAST_JACCARD = 0.1
_MORE_IS_CLOSER = ("_alike", "_likeness", "_share", "could_be", "activity")
_MORE_IS_FURTHER = ("edits", "_extra", "_rivals", "namesakes", "_people")
_TRAINING = {
    "objective": "binary",
    "learning_rate": 0.18,
    "num_leaves": 24,
    "min_data_in_leaf": 30,
    "lambda_l2": 3,
    "max_delta_step": 2,
    "feature_fraction": 0.7,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Records:
    """What the linker needs to know of things to be linked. The fullest come first."""

    texts: Sequence[str]
    """Shingled, for MinHash and for the Jaccard filter."""
    keyed_pairs: Integers
    traits: Sequence[Traits]
    is_complete: Sequence[bool]
    compare: Callable[[Integers], Features]
    threshold: float
    known_ids: Sequence[str] = ()
    """Of the first records, which come from a register and are never linked to one another."""
    unlike_pairs: Integers | None = None
    """To be scored although their texts have nothing in common, such as a name and its acronym."""
    overrule: Callable[[Features, NDArray[np.float64]], NDArray[np.float64]] | None = None
    """Corrects the model's chances where a rule knows better."""
    may_match: Callable[[Integers], NDArray[np.bool_]] | None = None
    """Rules pairs out before they are compared, to save time."""


@dataclass(frozen=True)
class Comparisons:
    records: Records
    pairs: Integers
    features: Features

    @property
    def names(self) -> list[str]:
        """Features whose names start with `_` are for the rules, and the model never sees them."""
        return [name for name in self.features if not name.startswith("_")]

    def matrix(self, rows: slice | NDArray[np.bool_]) -> NDArray[np.float32]:
        return np.stack([self.features[name][rows] for name in self.names], 1, dtype=np.float32)


def compare(records: Records) -> Comparisons:
    texts = records.texts
    if not texts:
        return Comparisons(records, records.keyed_pairs, {})
    pairs = blocking.pairs_by_minhash(texts, len(records.known_ids))
    pairs = blocking.distinct_pairs(pairs, records.keyed_pairs)
    if records.may_match:
        pairs = pairs[records.may_match(pairs)]
    pairs = pairs[blocking.jaccard(texts, pairs) >= _LEAST_JACCARD]
    if records.unlike_pairs is not None:
        pairs = blocking.distinct_pairs(pairs, records.unlike_pairs)
    return Comparisons(records, pairs, records.compare(pairs))


def link(compared: Comparisons, model: lgb.Booster) -> list[int]:
    """For each record, the position of the first record of its cluster."""
    if not compared.records.texts:
        return []
    _check_fit(model, compared)
    chances = np.empty(len(compared.pairs))
    for start in range(0, len(chances), blocking.PAIRS_PER_BATCH):
        batch = slice(start, start + blocking.PAIRS_PER_BATCH)
        chances[batch] = model.predict(compared.matrix(batch))
    records = compared.records
    if records.overrule:
        chances = records.overrule(compared.features, chances)
    return cluster(
        compared.pairs,
        chances,
        records.traits,
        records.is_complete,
        records.known_ids,
        records.threshold,
    )


def train(
    examples: Iterable[tuple[Comparisons, Sequence[str | None]]],
    rounds: int,
    start: lgb.Booster | None = None,
) -> lgb.Booster:
    """Learns from pairs whose records both have a true id. With `start`, it adjusts that model."""
    matrices, answers = [], []
    for compared, ids in examples:
        codes = np.unique([known or "" for known in ["", *ids]], return_inverse=True)[1][1:]
        paired = codes[compared.pairs]
        is_known = paired.min(axis=1) > 0
        matrices.append(compared.matrix(is_known))
        answers.append((paired[:, 0] == paired[:, 1])[is_known])
    is_same = np.concatenate(answers)
    if not is_same.any():
        raise DeepformError("There is nothing to learn from: no two different rows share an id")
    if start:
        _check_fit(start, compared)
    data = lgb.Dataset(np.concatenate(matrices), is_same, feature_name=compared.names)
    # Holding a model to these directions keeps it sensible on kinds of pair that it never saw.
    directions = [
        n.endswith(_MORE_IS_CLOSER) - n.endswith(_MORE_IS_FURTHER) for n in compared.names
    ]
    return lgb.train(
        _TRAINING | {"monotone_constraints": directions}, data, rounds, init_model=start
    )


def load_pair_model(path: Path) -> lgb.Booster:
    text = path.read_text(errors="replace")
    if not (text.startswith("tree\n") and "end of trees" in text):
        raise DeepformError(f"{path} is not a model saved by `deepform link --save-model`")
    return lgb.Booster(model_str=text)


def _check_fit(model: lgb.Booster, compared: Comparisons) -> None:
    """The names of its features are a model's format version."""
    if model.feature_name() != compared.names:
        raise DeepformError("The model is for another kind of record, or another Deepform version")
