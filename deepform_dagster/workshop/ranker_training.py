"""Trains the default scorer."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deepform_dagster.models.boosters import (
    COMMON_PARAMETERS,
)
from deepform_dagster.models.features import features_by_type
from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.models.ranker import Ranker
from deepform_dagster.schema.fields import FIELDS_OF_KIND, TYPE_OF_FIELD
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.targets import main_candidates, right_candidates

Loss = Callable[[Floats, lightgbm.Dataset], tuple[Floats, Floats]]


class Question(NamedTuple):
    """One field of one document."""

    features: sparse.csr_matrix
    is_right: NDArray[np.bool_]  # all false where the field is not printed


DEFAULTS: Settings = {
    "rounds": 120,
    "learning_rate": 0.15,
    "leaves": 16,
    "feature_fraction": 0.25,
    "generated_weight": 0.4,
    "seed": 0,
}


def train(lesson: Lesson) -> Ranker:
    asked = [_questions_of(example) for example in lesson.examples + lesson.generated]
    weights = np.ones(len(asked))
    weights[len(lesson.examples) :] = lesson.settings["generated_weight"]
    boosters = {}
    for field in TYPE_OF_FIELD:
        questions = [of_example[field] for of_example in asked if field in of_example]
        if any(question.is_right.any() for question in questions):
            losses = lesson.curves[f"{field}_loss"] = []
            loss = _listwise_loss(questions, weights[[field in each for each in asked]], losses)
            boosters[field] = _fit(questions, loss, lesson.settings)
    return Ranker(boosters)


# Cross-validation meets each example once a fold.
_QUESTIONS: WeakKeyDictionary[Example, dict[str, Question]] = WeakKeyDictionary()


def _questions_of(example: Example) -> dict[str, Question]:
    if example not in _QUESTIONS:
        found = main_candidates(example)
        features = {kind: sparse.csr_matrix(rows) for kind, rows in features_by_type(found).items()}
        _QUESTIONS[example] = {
            field: Question(features[TYPE_OF_FIELD[field]], is_right)
            for field, value in example.label.values.items()
            if field in FIELDS_OF_KIND[found.kind]
            and (is_right := right_candidates(found, field, value)) is not None
        }
    return _QUESTIONS[example]


def _fit(questions: list[Question], loss: Loss, settings: Settings) -> lightgbm.Booster:
    parameters = COMMON_PARAMETERS | {
        "objective": loss,
        "learning_rate": settings["learning_rate"],
        "num_leaves": settings["leaves"],
        "feature_fraction": settings["feature_fraction"],
        "seed": settings["seed"],
        "min_data_in_leaf": 5,
        "min_sum_hessian_in_leaf": 0.02,
        "lambda_l2": 1.0,
        "max_delta_step": 3.0,
        "feature_pre_filter": False,
    }
    rows = sparse.vstack([question.features for question in questions], format="csr")
    data = lightgbm.Dataset(rows, label=np.zeros(rows.shape[0]))
    return lightgbm.train(parameters, data, num_boost_round=settings["rounds"])


def _listwise_loss(questions: list[Question], weights: Floats, losses: list[float]) -> Loss:
    """Softmax over a document's candidates and "not printed", whose score is zero.

    Unlike LambdaRank's, these scores are probabilities and can say that a field is absent. A value
    is often printed several times, and any of its copies is a right answer.
    """
    is_right = np.concatenate([question.is_right for question in questions])
    sizes = [len(question.is_right) for question in questions]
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
