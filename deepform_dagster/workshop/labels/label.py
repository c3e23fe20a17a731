"""What is known to be true of one file."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.model import Model
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.kinds import Section
from deepform_dagster.values import Value
from deepform_dagster.workshop.labels.matching import match_values

FOLDS = 5


@dataclass(frozen=True)
class Label:
    file_id: str
    # Of the main document. None means "not printed"; a field that is left out is unknown.
    values: dict[str, Value | None]
    sections: tuple[Section, ...] = ()  # empty where unknown
    main: int = 0
    year: int | None = None
    url: str | None = None
    fold: int | None = None
    family: str | None = None
    is_scanned: bool | None = None
    own_num: str | None = None  # the document's own number: its order's or its invoice's


@dataclass(frozen=True, eq=False)
class Example:
    """A labeled file, read."""

    label: Label
    pages: list[Page] = field(repr=False)
    sha256: str  # of the PDF, or of the token file that stands in for it
    pdf: Path | None = None
    # For each labeled value, its column of `labeled_tokens`.
    scores: dict[Value, NDArray[np.float32]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        for page in self.pages:
            page.pdf = self.pdf or page.pdf

    def token_scores(self, value: Value) -> NDArray[np.float32]:
        """How well each token of the file matches a labeled value, from 0 to 1.

        A correction or a generated filing is in no manifest, so its tokens are labeled here.
        """
        if value not in self.scores:
            self.scores[value] = match_values(self.pages, {"": value})[""].scores
        return self.scores[value]

    def was_seen_by(self, model: Model) -> bool:
        return not model.trained_on.isdisjoint({self.label.file_id, self.sha256})
