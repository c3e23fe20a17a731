"""What is known to be true of one file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from deepform_dagster.reading.page import Page
from deepform_dagster.values import Value

_MAIN_RANK = {"contract": 0, "invoice": 0, "credit_memo": 0, "rep_order": 1}


class Section(NamedTuple):
    """One document's place in its file. Pages count from 1."""

    first_page: int
    last_page: int
    kind: str


def main_index(sections: list[Section]) -> int:
    """The first contract, invoice or credit memo; else the first rep order; else the first."""
    return min(range(len(sections)), key=lambda index: _MAIN_RANK.get(sections[index].kind, 2))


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
