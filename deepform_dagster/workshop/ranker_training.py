"""Trains the default scorer."""

from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deepform_dagster.models.boosters import COMMON_PARAMETERS, trees_of
from deepform_dagster.models.features import features_by_type
from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.models.ranker import Ranker
from deepform_dagster.schema.fields import FIELDS_OF_KIND, TYPE_OF_FIELD, ValueType
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.targets import main_candidates, right_candidates

Loss = Callable[[Floats, lightgbm.Dataset], tuple[Floats, Floats]]


class Questions(NamedTuple):
    """One document's candidates, and which of them are right for each field that is known."""

    features: dict[ValueType, sparse.csr_matrix]
    answers: dict[str, NDArray[np.bool_]]  # all false where the field is not printed


DEFAULTS: Settings = {
    "rounds": 120,
    "learning_rate": 0.15,
    "leaves": 16,
    "feature_fraction": 0.25,
    "generated_weight": 0.4,
    "seed": 0,
}
MANY_CANDIDATES = 20_000  # with more, a round learns from the hardest and a sample of the rest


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
        rows = sparse.vstack(tables, format="csr")
        data = lightgbm.Dataset(rows, np.zeros(rows.shape[0]), params=parameters).construct()
        sizes = [
            each.features[value_type].shape[0] if value_type in each.features else 0
            for each in asked
        ]
        for field in (field for field, its_type in TYPE_OF_FIELD.items() if its_type == value_type):
            is_known = np.array([field in each.answers for each in asked])
            answers = [each.answers[field] for each in asked if field in each.answers]
            if any(map(np.any, answers)):
                losses = lesson.curves[f"{field}_loss"] = []
                loss = _listwise_loss(answers, weights[is_known], losses)
                known = np.flatnonzero(np.repeat(is_known, sizes)).tolist()
                sampling = _SAMPLING if len(known) > MANY_CANDIDATES else {}
                booster = lightgbm.train(
                    parameters | sampling | {"objective": loss},
                    data.subset(known),
                    lesson.settings["rounds"],
                )
                trees[field] = trees_of(booster, _NAMES[value_type])
    return Ranker(trees)


_SAMPLING = {"data_sample_strategy": "goss", "top_rate": 0.08, "other_rate": 0.07}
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
                for field, value in example.label.values.items()
                if field in FIELDS_OF_KIND[found.kind]
                and (is_right := right_candidates(found, field, value)) is not None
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


def _listwise_loss(answers: list[NDArray[np.bool_]], weights: Floats, losses: list[float]) -> Loss:
    """Makes a softmax loss over a document's candidates and "not printed", whose score is zero.

    Unlike LambdaRank's, these scores are probabilities and can say that a field is absent. A value
    is often printed several times, and any of its copies is a right answer.
    """
    is_right = np.concatenate(answers)
    sizes = list(map(len, answers))
    starts = np.cumsum([0, *sizes[:-1]])
    is_absent = ~np.logical_or.reduceat(is_right, starts)
    weight = np.repeat(weights, sizes)

    def gradients(scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        odds = np.exp(np.minimum(scores, 50))
        total = 1 + np.add.reduceat(odds, starts)
        right = is_absent + np.add.reduceat(odds * is_right, starts)
        losses.append(float(np.log(total / right).mean()))
        chances = odds / np.repeat(total, sizes)
        wanted = odds * is_right / np.repeat(right, sizes)
        return weight * (chances - wanted), weight * chances * (1 - chances)

    return gradients
