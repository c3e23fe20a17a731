"""What a model's two parts must do. A new architecture implements one of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.labeling.label import Example
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.cells import Sheet

Settings = Mapping[str, Any]
Floats = NDArray[np.float64]


@dataclass
class Lesson:
    """What a part is trained on, and what it has to show for it."""

    examples: list[Example]  # each label has its sections
    generated: list[Example]  # filings of our own making, in random layouts
    settings: Settings
    held_out: list[Example] = field(default_factory=list)  # to report on, never to learn from
    curves: dict[str, list[float]] = field(default_factory=dict)
    artifacts: dict[str, bytes] = field(default_factory=dict)


class Part(Protocol):
    DEFAULTS: Settings

    @classmethod
    def train(cls, lesson: Lesson) -> Self: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...


class Splitter(Part, Protocol):
    def classify(self, sheets: list[Sheet]) -> tuple[Floats, Floats]:
        """For each page, the chance that it starts a document, and the chance of each of KINDS."""


class Scorer(Part, Protocol):
    def score(self, found: Candidates) -> dict[str, Floats]:
        """For each field it knows, each candidate's log odds against "not printed"."""
