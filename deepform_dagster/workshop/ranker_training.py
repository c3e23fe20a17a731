"""Trains the default scorer."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deepform_dagster.models.features import features_by_type
from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.models.ranker import Ranker
from deepform_dagster.schema.fields import FIELDS_OF_KIND, TYPE_OF_FIELD, ValueType
from deepform_dagster.workshop.boosters import COMMON_PARAMETERS, trees_of
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.targets import main_candidates, right_candidates


class Questions(NamedTuple):
    """One document's candidates, and which of them are right for each field that is known."""

    features: dict[ValueType, sparse.csr_matrix]
    answers: dict[str, NDArray[np.bool_]]  # all false where the field is not printed


DEFAULTS: Settings = {
    "rounds": 120,
    "learning_rate": 0.2,
    "leaves": 16,
    "feature_fraction": 0.25,
    "generated_weight": 0.4,
    "seed": 0,
}
# The share of `rounds` for fields that are much harder or easier than the rest.
_MINOR = ("billing_from", "billing_to", "revision_num")
_EFFORT = {"advertiser": 2.5, "agency": 2, "station": 2} | dict.fromkeys(_MINOR, 0.5)
# Most candidates are plainly wrong. Where there are many, a rough first model finds those, and the
# real one learns from a sample of them.
MANY_CANDIDATES = 15_000
_ROUGH = {"learning_rate": 0.5, "num_iterations": 14, "num_leaves": 12}
SURELY_KEPT, LEAST_KEPT = 0.02, 0.03  # the rough chance that is always kept; the share of the rest


class Pool(NamedTuple):
    """The candidates for one field, of all documents, one document after another."""

    rows: NDArray[np.intp]  # in the table of their type
    document: NDArray[np.intp]
    is_right: NDArray[np.bool_]
    stands_for: Floats  # how many candidates, of which the others were left out

    def sample(self, is_kept: NDArray[np.bool_], chance: Floats | float = 1.0) -> "Pool":
        stands_for = (self.stands_for / chance)[is_kept]
        return Pool(self.rows[is_kept], self.document[is_kept], self.is_right[is_kept], stands_for)


def train(lesson: Lesson) -> Ranker:
    asked = [_questions_of(example) for example in lesson.examples + lesson.generated]
    weights = np.ones(len(asked))
    weights[len(lesson.examples) :] = lesson.settings["generated_weight"]
    parameters = _parameters(lesson.settings)
    trees = {}
    for value_type in dict.fromkeys(TYPE_OF_FIELD.values()):
        tables = [each.features[value_type] for each in asked if value_type in each.features]
        if not tables:
            continue
        table = sparse.vstack(tables, format="csr")
        data = lightgbm.Dataset(table, np.zeros(table.shape[0]), params=parameters).construct()
        for field in (field for field, its_type in TYPE_OF_FIELD.items() if its_type == value_type):
            pool = _pool(asked, field)
            if not pool.is_right.any():
                continue
            if len(pool.rows) > MANY_CANDIDATES:
                some = pool.sample(pool.document % 3 == 0)
                rough = _fit(data, some, weights, parameters | _ROUGH, [])
                pool = _thinned(pool, np.asarray(rough.predict(table[pool.rows])))
            losses = lesson.curves[f"{field}_loss"] = []
            rounds = round(lesson.settings["rounds"] * _EFFORT.get(field, 1))
            booster = _fit(data, pool, weights, parameters | {"num_iterations": rounds}, losses)
            trees[field] = trees_of(booster, _NAMES[value_type])
    return Ranker(trees)


def _pool(asked: list[Questions], field: str) -> Pool:
    value_type = TYPE_OF_FIELD[field]
    sizes = [e.features[value_type].shape[0] if value_type in e.features else 0 for e in asked]
    rows = np.flatnonzero(np.repeat([field in each.answers for each in asked], sizes))
    answers = [each.answers[field] for each in asked if field in each.answers]
    is_right = np.concatenate([*answers, np.zeros(0, dtype=np.bool_)])
    return Pool(rows, np.repeat(np.arange(len(asked)), sizes)[rows], is_right, np.ones(len(rows)))


def _thinned(pool: Pool, scores: Floats) -> Pool:
    odds = np.exp(np.minimum(scores, 50))
    chances = odds / (1 + np.bincount(pool.document, odds))[pool.document]
    kept = np.where(pool.is_right, 1, np.clip(chances / SURELY_KEPT, LEAST_KEPT, 1))
    return pool.sample(np.random.default_rng(0).random(len(kept)) < kept, kept)


def _fit(
    data: lightgbm.Dataset,
    pool: Pool,
    weights: Floats,
    parameters: dict[str, Any],
    losses: list[float],
) -> lightgbm.Booster:
    """Minimizes a softmax loss over a document's candidates and "not printed", whose score is 0.

    Unlike LambdaRank's, these scores are probabilities and can say that a field is absent. A value
    is often printed several times, and any of its copies is a right answer.
    """
    document = np.unique(pool.document, return_inverse=True)[1]
    is_absent = np.bincount(document, pool.is_right) == 0
    weight = weights[pool.document]

    def gradients(scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        odds = pool.stands_for * np.exp(np.minimum(scores, 50))
        total = 1 + np.bincount(document, odds)
        right = is_absent + np.bincount(document, odds * pool.is_right)
        losses.append(float(np.log(total / right).mean()))
        chances = odds / total[document]
        wanted = odds * pool.is_right / right[document]
        return weight * (chances - wanted), weight * chances * (1 - chances)

    return lightgbm.train(parameters | {"objective": gradients}, data.subset(pool.rows.tolist()))


# Cross-validation meets each example once a fold.
_QUESTIONS: WeakKeyDictionary[Example, Questions] = WeakKeyDictionary()
_NAMES: dict[ValueType, tuple[str, ...]] = {}


def _questions_of(example: Example) -> Questions:
    if example not in _QUESTIONS:
        found = main_candidates(example)
        tables = features_by_type(found)
        _NAMES.update({value_type: table.names for value_type, table in tables.items()})
        _QUESTIONS[example] = Questions(
            {value_type: _sparse(table.rows) for value_type, table in tables.items()},
            {
                field: is_right
                for field in example.label.values
                if field in FIELDS_OF_KIND[found.kind]
                and (is_right := right_candidates(example, found, field)) is not None
            },
        )
    return _QUESTIONS[example]


def _sparse(rows: NDArray[np.float32]) -> sparse.csr_matrix:
    """Does what `csr_matrix(rows)` does, several times faster."""
    count, width = rows.shape
    places = np.flatnonzero(rows.ravel() != 0)
    starts = np.searchsorted(places, np.arange(count + 1) * width)
    return sparse.csr_matrix((rows.ravel()[places], places % width, starts), shape=rows.shape)


def _parameters(settings: Settings) -> dict[str, Any]:
    return COMMON_PARAMETERS | {
        "learning_rate": settings["learning_rate"],
        "num_leaves": settings["leaves"],
        "feature_fraction": settings["feature_fraction"],
        "seed": settings["seed"],
        "min_data_in_leaf": 5,
        "min_sum_hessian_in_leaf": 0.02,
        "lambda_l2": 1.0,
        "max_delta_step": 3.0,
        "feature_pre_filter": False,
        "bin_construct_sample_cnt": 40_000,
    }
