"""How right a model's rows are, against labels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from deepform_dagster.extraction.filing import Extraction, extract_filing
from deepform_dagster.extraction.second_looks import SecondLook
from deepform_dagster.models.model import Model
from deepform_dagster.reading.second_look import read_region
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.schema.table import Row
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.targets import key_of


@dataclass(frozen=True)
class Report:
    scores: dict[str, float]  # percentages
    errors: list[Row]  # file_id, field, expected, found
    extractions: dict[str, Extraction] = field(default_factory=dict, repr=False)  # by file id


def evaluate(model: Model, examples: list[Example]) -> Report:
    return report_on((example.label, extract_example(example, model)) for example in examples)


def extract_example(example: Example, model: Model) -> Extraction:
    return extract_filing(example.pages, model, second_look_at(example))


def second_look_at(example: Example) -> SecondLook | None:
    """Gives the second reader for an example. A token file has no page to look at."""
    pdf = example.pdf
    return (lambda page, box: read_region(pdf.read_bytes(), page, box)) if pdf else None


def report_on(results: Iterable[tuple[Label, Extraction]]) -> Report:
    """Scores extractions against labels, but for the fields that a label leaves unknown."""
    hits: dict[str, list[bool]] = defaultdict(list)
    errors, extractions = [], {}
    for label, extraction in results:
        extractions[label.file_id] = extraction
        row = next(row for row in extraction.documents if row["is_main"])
        expected = dict(label.values)
        if label.sections:
            expected["kind"] = label.sections[label.main].kind
        is_right = {
            name: key_of(name, row.get(name)) == key_of(name, value)
            for name, value in expected.items()
        }
        errors += [
            {"file_id": label.file_id, "field": name, "expected": value, "found": row.get(name)}
            for name, value in expected.items()
            if not is_right[name]
        ]
        for measure, flags in _measures(label, extraction, row, is_right).items():
            hits[measure] += flags
    scores = {name: 100 * sum(flags) / len(flags) for name, flags in sorted(hits.items()) if flags}
    return Report(scores, errors, extractions)


def _measures(
    label: Label, extraction: Extraction, main: Row, is_right: dict[str, bool]
) -> dict[str, list[bool]]:
    five = [is_right[name] for name in FIVE_FIELDS if name in is_right]
    measures = {name: [flag] for name, flag in is_right.items()}
    measures |= {"five_fields": five, "accepted": [not main["needs_review"]]}
    if len(five) == len(FIVE_FIELDS):
        measures["all_five"] = [all(five)]
    if label.is_scanned is not None:
        measures[f"five_fields_{'scanned' if label.is_scanned else 'digital'}"] = five
    if label.family:
        measures[f"five_fields_{label.family}"] = five
    if not main["needs_review"]:
        measures["five_fields_accepted"] = five
        measures["gross_amount_accepted"] = measures.get("gross_amount", [])
    if label.sections:
        found = [tuple(row.get(name) for name in Section._fields) for row in extraction.documents]
        size = "bundles" if len(label.sections) > 1 else "singles"
        measures[f"split_{size}"] = [found == list(label.sections)]
    return measures
