"""The default scorer: for each field, LightGBM ranks the candidates of its type."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from deepform_dagster.models import format_1
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.features import features_by_type
from deepform_dagster.models.interface import Floats
from deepform_dagster.models.trees import Trees, load_trees, save_trees
from deepform_dagster.schema.fields import FIELDS_OF_KIND, TYPE_OF_FIELD


@dataclass(frozen=True)
class Ranker:
    trees: dict[str, Trees]

    def score(self, found: Candidates) -> dict[str, Floats]:
        features = features_by_type(found)
        return {
            field: trees.predict(features[TYPE_OF_FIELD[field]])
            for field, trees in self.trees.items()
            if TYPE_OF_FIELD[field] in features and field in FIELDS_OF_KIND[found.kind]
        }

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_trees(folder, format_1.ranker_columns))

    def save(self, folder: Path) -> None:
        save_trees(self.trees, folder)
