"""Training a model, and measuring it on filings that it did not see."""

import zlib
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from deepform_dagster.errors import DeepformError
from deepform_dagster.extraction.document import Document
from deepform_dagster.extraction.filing import as_rows, read_documents
from deepform_dagster.labeling.label import Example, Label
from deepform_dagster.models.architectures import architecture
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.models.interface import Lesson, Settings, Splitter
from deepform_dagster.models.model import Model
from deepform_dagster.models.sections import find_sections, main_index
from deepform_dagster.training.augmentation import generated_examples
from deepform_dagster.training.calibration import fit_calibration
from deepform_dagster.training.evaluation import Report, report_on, second_look_at
from deepform_dagster.values import comparable

FOLDS = 5
FEWEST_TO_HOLD_OUT = 25
GENERATED_FILINGS = 900

HeldOut = list[tuple[Label, list[Document]]]


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report  # on held-out filings; empty where there were too few
    curves: dict[str, list[float]]
    artifacts: dict[str, bytes]


def train_model(
    examples: list[Example], name: str = "ranker", settings: Settings | None = None
) -> Trained:
    """A quick model is cross-validated and then trained on all. A slow one never sees one fold."""
    if not examples:
        raise DeepformError("there is nothing to train on: no labelled file could be read")
    folds = sorted({fold_of(example.label) for example in examples})
    if len(examples) < FEWEST_TO_HOLD_OUT or len(folds) < 2:
        return fit(examples, name, settings)
    held_out: dict[int, HeldOut] = {}
    is_quick = architecture(name).is_quick
    for fold in folds if is_quick else folds[:1]:
        trained = fit([e for e in examples if fold_of(e.label) != fold], name, settings)
        held_out[fold] = [
            (example.label, read_documents(example.pages, trained.model, second_look_at(example)))
            for example in examples
            if fold_of(example.label) == fold
        ]
    if is_quick:
        trained = fit(examples, name, settings)
    calibration = fit_calibration([result for results in held_out.values() for result in results])
    model = replace(trained.model, calibration=calibration)
    return replace(trained, model=model, report=_cross_calibrated(held_out))


def fit(examples: list[Example], name: str = "ranker", settings: Settings | None = None) -> Trained:
    """Train on all of the examples, with nothing held out and no calibration."""
    parts = architecture(name)
    splitter_class, scorer_class = resolve_name(parts.splitter), resolve_name(parts.scorer)
    chosen = settings_of(name, settings)
    generated = generated_examples(chosen["generated_filings"])
    lesson = Lesson([example for example in examples if example.label.sections], generated, chosen)
    if not lesson.examples and not generated:
        raise DeepformError("no label says what documents its file holds: set generated_filings")
    splitter = splitter_class.train(lesson)
    lesson.examples = [_with_sections(example, splitter) for example in examples]
    seen = frozenset(key for e in examples for key in (e.label.file_id, e.sha256))
    model = Model(name, chosen, splitter, scorer_class.train(lesson), seen, len(examples))
    return Trained(model, Report({}, []), lesson.curves, lesson.artifacts)


def settings_of(name: str, settings: Settings | None = None) -> dict[str, Any]:
    """A model's defaults with these settings over them. Refuses one that it does not have."""
    parts = architecture(name)
    defaults: dict[str, Any] = {"generated_filings": GENERATED_FILINGS}
    for part in (parts.splitter, parts.scorer):
        defaults |= resolve_name(part).DEFAULTS
    for key, value in (settings or {}).items():
        if key not in defaults:
            raise DeepformError(f"{name} has no setting {key!r}; choose from {', '.join(defaults)}")
        wanted = type(defaults[key])
        if type(value) is not wanted and (type(value), wanted) != (int, float):
            raise DeepformError(f"{key} takes a value like {defaults[key]}, not {value}")
    return defaults | dict(settings or {})


def fold_of(label: Label) -> int:
    """A station's filings share a layout, so they stay in one fold."""
    if label.fold is not None:
        return label.fold
    return zlib.crc32((comparable(label.values.get("station")) or label.file_id).encode()) % FOLDS


def _with_sections(example: Example, splitter: Splitter) -> Example:
    """The public manifests do not say which pages their values describe."""
    if example.label.sections:
        return example
    found = find_sections([sheet_of(page) for page in example.pages], splitter)
    sections = [each.section for each in found]
    label = replace(example.label, sections=tuple(sections), main=main_index(sections))
    return replace(example, label=label)


def _cross_calibrated(held_out: dict[int, HeldOut]) -> Report:
    """Each fold's confidence is calibrated on the other folds alone."""
    results = []
    for fold, own in held_out.items():
        others = [result for other in held_out if other != fold for result in held_out[other]]
        calibration = fit_calibration(others)
        results += [
            (label, as_rows(documents, calibration, f"fold-{fold}")) for label, documents in own
        ]
    return report_on(results)
