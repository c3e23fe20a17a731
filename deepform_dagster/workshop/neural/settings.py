"""The settings that the neural models share, their limits, and what a model stores of them."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.interface import Settings

# Fewer than the ranker's: the networks draw on them lightly, or only their splitter does.
SCORER_DEFAULTS: Settings = {"generated_filings": 300, "seed": 0}
CURVE_POINTS = 40
_CARD = "network.json"
_SHARES = ("dropout", "word_dropout", "labelled_share")
_MAY_BE_ZERO = ("seed", "vocabulary_size", "fewest_pages", "generated_weight", "adversarial_weight")


def check_settings(defaults: Settings, settings: Settings) -> None:
    for name, default in defaults.items():
        if isinstance(default, bool | str) or name == "generated_filings":
            continue
        value = settings[name]
        if name in _SHARES and not 0 <= value < 1:
            raise DeepformError(f"the setting {name} must be from 0 to below 1, not {value}")
        may_be_zero = name in _SHARES + _MAY_BE_ZERO
        if not (0 < value < math.inf or (may_be_zero and value == 0)):
            least = "0 or more" if may_be_zero else "above 0"
            raise DeepformError(f"the setting {name} must be {least}, not {value}")


def warm_up_steps(steps: int) -> int:
    return steps // 20 + 1


def learning_curve(losses: list[float]) -> list[float]:
    if not np.isfinite(losses).all():
        raise DeepformError("training diverged: lower the setting learning_rate")
    return [float(part.mean()) for part in np.array_split(losses, min(CURVE_POINTS, len(losses)))]


def write_card(folder: Path, **facts: Any) -> None:
    (folder / _CARD).write_text(json.dumps(facts))


def read_card(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / _CARD).read_text()))
