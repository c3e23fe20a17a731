"""The default scorer: for each field, LightGBM ranks the candidates of its type."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import lightgbm

from deepform_dagster.models.boosters import (
    load_boosters,
    predict,
    save_boosters,
)
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.features import features_by_type
from deepform_dagster.models.interface import Floats
from deepform_dagster.schema.fields import FIELDS_OF_KIND, TYPE_OF_FIELD


@dataclass(frozen=True)
class Ranker:
    boosters: dict[str, lightgbm.Booster]

    def score(self, found: Candidates) -> dict[str, Floats]:
        features = features_by_type(found)
        return {
            field: predict(booster, features[TYPE_OF_FIELD[field]])
            for field, booster in self.boosters.items()
            if TYPE_OF_FIELD[field] in features and field in FIELDS_OF_KIND[found.kind]
        }

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_boosters(folder))

    def save(self, folder: Path) -> None:
        save_boosters(self.boosters, folder)
