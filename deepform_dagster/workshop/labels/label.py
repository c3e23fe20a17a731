"""What is known to be true of one file."""

from dataclasses import dataclass, field
from pathlib import Path

from deepform_dagster.models.model import Model
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.kinds import Section
from deepform_dagster.values import Value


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


@dataclass(frozen=True, eq=False)
class Example:
    """A labelled file, read."""

    label: Label
    pages: list[Page] = field(repr=False)
    sha256: str  # of the PDF, or of the token file that stands in for it
    pdf: Path | None = None

    def __post_init__(self) -> None:
        for page in self.pages:
            page.pdf = self.pdf or page.pdf

    def was_seen_by(self, model: Model) -> bool:
        return not model.trained_on.isdisjoint({self.label.file_id, self.sha256})
