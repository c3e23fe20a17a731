"""The default splitter: LightGBM says what kind a page is, and whether it starts a document."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import lightgbm
import numpy as np

from deepform_dagster.models.boosters import (
    load_boosters,
    predict,
    save_boosters,
)
from deepform_dagster.models.cells import Sheet
from deepform_dagster.models.interface import Floats
from deepform_dagster.models.page_features import pair_features, view_of


@dataclass(frozen=True)
class PageTrees:
    boosters: dict[str, lightgbm.Booster]

    def classify(self, sheets: list[Sheet]) -> tuple[Floats, Floats]:
        views = [view_of(sheet) for sheet in sheets]
        kinds = predict(self.boosters["kind"], np.array([view.features for view in views]))
        starts = np.ones(len(views))
        if pairs := [pair_features(*pair) for pair in pairwise(views)]:
            starts[1:] = predict(self.boosters["start"], np.array(pairs))
        return starts, kinds

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_boosters(folder))

    def save(self, folder: Path) -> None:
        save_boosters(self.boosters, folder)
