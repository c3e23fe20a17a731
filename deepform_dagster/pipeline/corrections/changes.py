"""Turns what a person decided into rows for the record."""

import uuid
from collections.abc import Collection, Mapping
from typing import NamedTuple

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline.corrections import record
from deepform_dagster.pipeline.corrections.overlay import ReviewedFile, bases, load_files
from deepform_dagster.pipeline.corrections.reviews import (
    section_of,
    sections_as_text,
    value_as_text,
)
from deepform_dagster.schema.corrections import CORRECTIONS, REVIEWED_DOCUMENTS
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
        """Records values of `document`, which is one of `file.documents`."""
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
        corrected = {name: fix for name, fix in fixes.items() if fix.action == "correct"}
        self.set_values(file, file_id, document, confirmed | corrected)

    def split(self, file: ReviewedFile, file_id: str, extracted: list[Row]) -> None:
        """Records a split. `extracted` is the file's documents, read again in that split."""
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
        self._add([entry, *_set_aside(file, file_id, rows)])

    def set_sponsors(
        self, spellings: Mapping[str, tuple[str, str]], chosen: Collection[str] = ()
    ) -> None:
        """Records each spelling's sponsor, before and after.

        `chosen` are those that the person picked one by one. The rest go along with their sponsor.
        """
        decisions = record.sponsor_decisions(record.table(self._lake).read())
        movers = {each: decisions[each].moved_by for each in decisions if each not in chosen}
        self._add(
            [
                {"action": "sponsor", "field": spelling, "old_value": old, "new_value": new}
                | {"basis_id": movers.get(spelling)}
                for spelling, (old, new) in spellings.items()
            ]
        )

    def undo(self, change_id: str) -> None:
        """Takes a change back. Undoing an undo restores its change."""
        now = record.table(self._lake).read()
        rows = record.rows_where(now, "change_id", [change_id]).to_pylist()
        if not rows:
            raise DeepformError("there is no such change to undo")
        if change_id in record.undone_changes(now):
            raise DeepformError("that change has already been undone")
        about = {name: rows[0][name] for name in ("sha256", "file_id", "first_page")}
        entries = [about | {"action": "undo", "undoes": change_id}]
        # It may join documents, as a split does.
        then = pa.concat_tables([now, CORRECTIONS.from_rows(record.change(self.reviewer, entries))])
        sha256s = list(filter(None, [about["sha256"]]))
        for sha256, after in load_files(self._lake, then, sha256s).items():
            before = load_files(self._lake, now, sha256s)[sha256]._replace(review=after.review)
            entries += _set_aside(before, about["file_id"], after.basis)
        self._add([entry | {"undoes": change_id} for entry in entries])

    def _add(self, rows: list[Row]) -> None:
        self.rows += record.change(self.reviewer, rows)

    def _keep(self, documents: list[Row]) -> str:
        basis_id = uuid.uuid4().hex
        self._bases += [row | {"basis_id": basis_id} for row in documents]
        return basis_id


def _set_aside(file: ReviewedFile, file_id: str, after: list[Row]) -> list[Row]:
    """Rows that keep an attachment's corrections out of the document that its pages join."""
    strays = file.review.strays(list(map(section_of, file.basis)), list(map(section_of, after)))
    return [
        {"action": "set_aside", "sha256": file.sha256, "file_id": file_id, **part._asdict()}
        | {"field": entry["field"], "old_value": entry["new_value"]}
        for part, entry in strays
    ]
