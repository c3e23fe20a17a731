"""The default splitter: LightGBM says what kind a page is, and whether it starts a document."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from deepform_dagster.models import format_1
from deepform_dagster.models.cells import Sheet
from deepform_dagster.models.interface import Floats
from deepform_dagster.models.page_features import page_feature_table, pair_table, view_of
from deepform_dagster.models.trees import Trees, load_trees, save_trees


@dataclass(frozen=True)
class PageTrees:
    trees: dict[str, Trees]

    def classify(self, sheets: list[Sheet]) -> tuple[Floats, Floats]:
        views = [view_of(sheet) for sheet in sheets]
        starts = np.ones(len(views))
        if pairs := list(pairwise(views)):
            starts[1:] = self.trees["start"].predict(pair_table(pairs))
        return starts, self.trees["kind"].predict(page_feature_table(views))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_trees(folder, format_1.splitter_columns))

    def save(self, folder: Path) -> None:
        save_trees(self.trees, folder)
