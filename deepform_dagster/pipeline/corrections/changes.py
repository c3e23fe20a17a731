"""Turns what a person decided into rows for the record."""

import uuid
from collections.abc import Mapping
from typing import NamedTuple

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline.corrections import record
from deepform_dagster.pipeline.corrections.overlay import ReviewedFile, bases
from deepform_dagster.pipeline.corrections.reviews import (
    section_of,
    sections_as_text,
    value_as_text,
)
from deepform_dagster.schema.corrections import REVIEWED_DOCUMENTS
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value


class Fix(NamedTuple):
    value: Value | None  # None is "not printed"
    page: int | None = None
    box: str | None = None
    action: str = "correct"


class Changes:
    """One person's changes. All of them are saved at once, when the `with` block ends well."""

    def __init__(self, lake: Lake, reviewer: str) -> None:
        self._lake = lake
        self.reviewer = reviewer
        self._bases: list[Row] = []
        self.rows: list[Row] = []

    def __enter__(self) -> "Changes":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            # In this order, so that no row ever names a basis that is not there.
            bases(self._lake).append(REVIEWED_DOCUMENTS.from_rows(self._bases))
            record.append(self._lake, self.rows)

    def set_values(
        self, file: ReviewedFile, file_id: str, document: Row, fixes: Mapping[str, Fix]
    ) -> None:
        """`document` is one of `file.documents`."""
        if not fixes:
            return
        # Under a person's own split, the values must not hold it in place once it is undone.
        basis_id = None if file.review.splits else self._keep(file.basis)
        about = {"sha256": file.sha256, "file_id": file_id, "basis_id": basis_id}
        about |= section_of(document)._asdict()
        self._add(
            [
                about
                | {
                    "action": fix.action,
                    "field": name,
                    "old_value": value_as_text(document[name]),
                    "new_value": value_as_text(fix.value),
                    "page": fix.page,
                    "box": fix.box,
                }
                for name, fix in fixes.items()
            ]
        )

    def accept(
        self, file: ReviewedFile, file_id: str, document: Row, fixes: Mapping[str, Fix]
    ) -> None:
        """Confirms every field as it stands, but for those in `fixes`."""
        vouched = file.review.vouched(section_of(document))
        confirmed = {
            name: Fix(document[name], document[f"{name}_page"], document[f"{name}_box"], "accept")
            for name in FIELDS
            if name not in vouched
        }
        self.set_values(file, file_id, document, confirmed | dict(fixes))

    def split(self, file: ReviewedFile, file_id: str, extracted: list[Row]) -> None:
        """`extracted` is the file's documents, extracted in the split and kinds that are right."""
        before: dict[Section, Row] = {section_of(row): row for row in file.basis}
        # A document that stays as it was keeps its values, and with them any doubts about them.
        rows = [
            before.get(section_of(row), row) | {"is_main": row["is_main"], "kind_confidence": 1.0}
            for row in extracted
        ]
        entry = {
            "action": "split",
            "sha256": file.sha256,
            "file_id": file_id,
            "old_value": sections_as_text(list(before)),
            "new_value": sections_as_text(list(map(section_of, rows))),
            "basis_id": self._keep(rows),
        }
        self._add([entry])

    def set_sponsors(self, spellings: Mapping[str, tuple[str, str]]) -> None:
        """Each spelling's sponsor, before and after."""
        self._add(
            [
                {"action": "sponsor", "field": spelling, "old_value": old, "new_value": new}
                for spelling, (old, new) in spellings.items()
            ]
        )

    def _add(self, rows: list[Row]) -> None:
        self.rows += record.change(self.reviewer, rows)

    def _keep(self, documents: list[Row]) -> str:
        basis_id = uuid.uuid4().hex
        self._bases += [row | {"basis_id": basis_id} for row in documents]
        return basis_id
