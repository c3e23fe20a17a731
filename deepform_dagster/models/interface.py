"""What a model's two parts must do. A new architecture implements one of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.cells import Sheet

Settings = Mapping[str, Any]
Floats = NDArray[np.float64]


class Part(Protocol):
    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...


class Classifier(Protocol):
    def classify(self, sheets: list[Sheet]) -> tuple[Floats, Floats]:
        """Gives each page's chance of starting a document, and its chance of each of KINDS."""


class Splitter(Part, Classifier, Protocol):
    """A classifier of pages that can be stored."""


class Scorer(Part, Protocol):
    def score(self, found: Candidates) -> dict[str, Floats]:
        """Gives for each field it knows each candidate's log odds against "not printed"."""
