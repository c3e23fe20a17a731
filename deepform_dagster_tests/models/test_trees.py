import subprocess
import sys

import lightgbm
import numpy as np
import pytest

from deepform_dagster.models.trees import FeatureTable
from deepform_dagster.workshop.boosters import COMMON_PARAMETERS, trees_of

NAMES = tuple(f"feature.{number}" for number in range(12))


@pytest.mark.parametrize(
    "parameters",
    [
        {"objective": "regression", "num_leaves": 16},
        {"objective": "binary", "num_leaves": 8},
        {"objective": "multiclass", "num_class": 3, "num_leaves": 10},
        {"objective": "regression", "num_leaves": 64},
        {"objective": "regression", "num_leaves": 100},  # more than a machine word has bits
        {"objective": "regression", "min_gain_to_split": 4.0},  # trees of unlike sizes
        {"objective": "regression", "min_gain_to_split": 1e9},  # one leaf
    ],
)
def test_predictions_are_lightgbms_own(parameters):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, len(NAMES))).astype(np.float32)
    rows[:, :4] = rows[:, :4] > 0
    labels = (rows[:, 0] + (rows[:, 5] + rng.normal(size=600) > 0)) % parameters.get("num_class", 2)
    data = lightgbm.Dataset(rows, labels)
    booster = lightgbm.train(COMMON_PARAMETERS | {"min_data_in_leaf": 2} | parameters, data, 8)
    trees = trees_of(booster, NAMES)
    for some in (rows, rows[:1]):
        reordered = FeatureTable(NAMES[::-1], some[:, ::-1])
        assert trees.predict(reordered) == pytest.approx(booster.predict(some), abs=1e-12)


def test_loading_a_model_does_not_import_lightgbm():
    script = (
        "import sys; from deepform_dagster.models.model import shipped_model; shipped_model(); "
        "sys.exit('lightgbm' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
