"""What the record says of one file, and the documents that follow from it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

import pyarrow as pa

from deepform_dagster.pipeline.corrections.record import in_force
from deepform_dagster.schema.corrections import FIELDS_OF_AN_ACCEPTANCE
from deepform_dagster.schema.doubts import doubt_columns, doubts_in
from deepform_dagster.schema.fields import FIELD_TYPES, FIELDS
from deepform_dagster.schema.kinds import Section, main_index
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value

# Which reading of a schedule is the right one, and the years of its dates, follow from these.
SCHEDULE_FIELDS = ("gross_amount", "flight_from", "flight_to")


def section_of(row: Row) -> Section:
    return Section(row["first_page"], row["last_page"], row["kind"])


def sections_as_text(sections: list[Section]) -> str:
    return ", ".join(f"{first}-{last} {kind}" for first, last, kind in sections)


def value_as_text(value: Value | None) -> str | None:
    return None if value is None else str(value)


def stored_value(entry: Row, column: str = "new_value") -> Value | None:
    text: str | None = entry[column]
    if text is None or FIELD_TYPES[entry["field"]] == "text":
        return text
    return date.fromisoformat(text) if FIELD_TYPES[entry["field"]] == "date" else Decimal(text)


@dataclass
class Review:
    """The record's rows on one file that are in force, oldest first."""

    splits: list[Row] = field(default_factory=list)
    values: list[Row] = field(default_factory=list)

    def add(self, entry: Row) -> None:
        if entry["action"] == "split":
            self.splits.append(entry)
        elif entry["action"] == "set_aside":
            self.values = [
                each
                for each in self.values
                if each["field"] != entry["field"] or not _corrects(each, section_of(entry))
            ]
        else:
            self.values.append(entry)

    def basis_id(self, extracted: list[Row]) -> str | None:
        """Names the stored documents that stand in for the model's.

        None while the model still finds every document that a person has worked on.
        """
        if self.splits:
            return str(self.splits[-1]["basis_id"])
        pinned = [entry for entry in self.values if entry["basis_id"]]
        if set(map(section_of, pinned)) <= set(map(section_of, extracted)):
            return None
        return str(pinned[-1]["basis_id"])

    def vouched(self, section: Section) -> dict[str, Row]:
        """The deciding entry for each field that a person has corrected or confirmed.

        A confirmation is of one document as it was split. A correction follows its page.
        """
        found: dict[str, Row] = {}
        for entry in self.values:
            if entry["action"] in ("accept", "confirm") and section_of(entry) == section:
                found.setdefault(entry["field"], entry)
            elif _corrects(entry, section):
                found[entry["field"]] = entry
        return found

    def strays(self, before: list[Section], after: list[Section]) -> list[tuple[Section, Row]]:
        """The corrections that a new split would carry into a document that they are not about.

        Of the documents that it joins, one lives on: the main one among those of the new kind.
        Each stray comes with the pages of its own document that are being joined.
        """
        found = []
        for new in after:
            parts = [
                Section(first, last, old.kind)
                for old in before
                if (first := max(old.first_page, new.first_page))
                <= (last := min(old.last_page, new.last_page))
            ]
            alike = [part for part in parts if part.kind == new.kind] or parts
            found += [
                (part, entry)
                for part in parts
                if part != alike[main_index(alike)]
                for entry in self.vouched(part).values()
                if entry["action"] == "correct"
            ]
        return found

    def taught(self, section: Section) -> dict[str, Value | None]:
        """The values to train on."""
        labeled = {
            entry["field"]: entry
            for entry in self.values
            if entry["action"] == "label" and section_of(entry) == section
        }
        entries = labeled | self.vouched(section)
        return {name: stored_value(entries[name]) for name in FIELDS if name in entries}

    def is_accepted(self, section: Section) -> bool:
        return self.vouched(section).keys() >= FIELDS_OF_AN_ACCEPTANCE

    def corrected(self, document: Row) -> Row:
        """Applies the review. `lines_add_up` becomes null where the lines must be read again."""
        section, row = section_of(document), dict(document)
        vouched = self.vouched(section)
        marks = self._moved(section)
        for name in (name for name in FIELDS if name in vouched):
            entry, value = vouched[name], stored_value(vouched[name])
            if entry["action"] == "correct" or value != document[name]:
                marks.append(name)
            row |= {name: value, f"{name}_page": entry["page"], f"{name}_box": entry["box"]}
            row[f"{name}_confidence"] = 1.0
        if any(row[name] != document[name] for name in SCHEDULE_FIELDS):
            row["lines_add_up"] = None
        doubts = [doubt for doubt in doubts_in(document["doubts"]) if doubt.field not in vouched]
        if self.is_accepted(section):
            doubts, row["kind_confidence"] = [], 1.0
        return row | doubt_columns(doubts) | {"corrected_fields": "; ".join(marks) or None}

    def _moved(self, section: Section) -> list[str]:
        """Which of a document's kind and pages differ from what the model had found."""
        if not self.splits:
            return []
        parts = (part.replace("-", " ").split() for part in self.splits[0]["old_value"].split(","))
        before = [Section(int(first), int(last), kind) for first, last, kind in parts]
        old = next(each for each in reversed(before) if each.first_page <= section.first_page)
        return [name for name, a, b in zip(Section._fields, old, section, strict=True) if a != b]


def _corrects(entry: Row, section: Section) -> bool:
    page = entry["page"] or entry["first_page"]
    return bool(entry["action"] == "correct" and section.first_page <= page <= section.last_page)


def reviews_in(record: pa.Table) -> dict[str, Review]:
    """Each file's review, by hash: a file's id can change when another file takes its name."""
    reviews: dict[str, Review] = defaultdict(Review)
    for entry in in_force(record).to_pylist():
        if entry["sha256"]:
            reviews[entry["sha256"]].add(entry)
    return dict(reviews)
