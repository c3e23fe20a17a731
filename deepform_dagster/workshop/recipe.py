"""Training a model, and measuring it on filings that it did not see."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from deepform_dagster.errors import DeepformError
from deepform_dagster.extraction.document import Document
from deepform_dagster.extraction.filing import as_rows, read_documents
from deepform_dagster.models.architectures import architecture
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.models.interface import Settings, Splitter
from deepform_dagster.models.model import Model
from deepform_dagster.models.sections import find_sections
from deepform_dagster.schema.kinds import main_index
from deepform_dagster.values import comparable
from deepform_dagster.workshop.augmentation import attached_forms, generated_examples
from deepform_dagster.workshop.calibration import fit_calibration
from deepform_dagster.workshop.evaluation import Report, report_on, second_look_at
from deepform_dagster.workshop.labels.label import FOLDS, Example, Label
from deepform_dagster.workshop.labels.tokens import Vocabulary
from deepform_dagster.workshop.layout_groups import layouts_among
from deepform_dagster.workshop.lesson import Lesson, trainer_of
from deepform_dagster.workshop.previews import drawn_pages

FEWEST_TO_HOLD_OUT = 25
GENERATED_FILINGS = 2400

HeldOut = list[tuple[Label, list[Document]]]


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report  # on held-out filings; empty where there were too few
    curves: dict[str, list[float]]
    artifacts: dict[str, bytes]
    fold_models: dict[int, Model] = field(default_factory=dict)  # each blind to its fold


def train_model(
    examples: list[Example],
    name: str = "ranker",
    settings: Settings | None = None,
    vocabulary: Vocabulary | None = None,
) -> Trained:
    """Trains and scores a model. A quick one is cross-validated; a slow one never sees one fold."""
    if not examples:
        raise DeepformError("there is nothing to train on: no labeled file could be read")
    folds = sorted({fold_of(example.label) for example in examples})
    if len(examples) < FEWEST_TO_HOLD_OUT or len(folds) < 2:
        return fit(examples, name, settings, vocabulary=vocabulary)
    held_out: dict[int, HeldOut] = {}
    models = {}
    is_quick = architecture(name).is_quick
    for fold in folds if is_quick else folds[:1]:
        rest, unseen = split_off(examples, fold)
        trained = fit(rest, name, settings, unseen, vocabulary)
        models[fold], held_out[fold] = trained.model, _read(unseen, trained.model)
    strangers: HeldOut = []
    if is_quick:
        # Held-out filings mostly have familiar layouts. Alone they would teach overconfidence.
        count = trained.model.settings["generated_filings"]
        seeds = range(count, count + count // 5)
        strangers = _read(generated_examples(seeds, is_noisy=False), trained.model)
        trained = fit(examples, name, settings, vocabulary=vocabulary)

    def calibrated(model: Model, without_fold: int | None = None) -> Model:
        results = [each for fold in held_out if fold != without_fold for each in held_out[fold]]
        return replace(model, calibration=fit_calibration(results + strangers))

    models = {fold: calibrated(model, without_fold=fold) for fold, model in models.items()}
    report = report_on(
        (label, as_rows(documents, models[fold].calibration, f"fold-{fold}"))
        for fold, results in held_out.items()
        for label, documents in results
    )
    artifacts = trained.artifacts | drawn_pages(examples, report)
    return Trained(calibrated(trained.model), report, trained.curves, artifacts, models)


def fit(
    examples: list[Example],
    name: str = "ranker",
    settings: Settings | None = None,
    held_out: Sequence[Example] = (),
    vocabulary: Vocabulary | None = None,
) -> Trained:
    """Trains on all of `examples`, with no calibration. Parts may report on `held_out`."""
    parts = architecture(name)
    chosen = settings_of(name, settings)
    generated = generated_examples(range(chosen["generated_filings"]))
    lesson = Lesson([example for example in examples if example.label.sections], generated, chosen)
    lesson.held_out = [example for example in held_out if example.label.sections]
    lesson.vocabulary = vocabulary
    if not lesson.examples and not generated:
        raise DeepformError("no label says what documents its file holds: set generated_filings")
    splitter = trainer_of(parts.splitter).train(lesson)
    lesson.examples = [_with_sections(example, splitter) for example in examples]
    lesson.examples += [form for example in examples for form in attached_forms(example)]
    seen = frozenset(key for e in examples for key in (e.label.file_id, e.sha256))
    scorer = trainer_of(parts.scorer).train(lesson)
    model = Model(name, chosen, splitter, scorer, seen, len(examples))
    model = replace(model, layouts=layouts_among(examples))
    return Trained(model, Report({}, []), lesson.curves, lesson.artifacts)


def settings_of(name: str, settings: Settings | None = None) -> dict[str, Any]:
    """Gives a model's defaults with these settings over them. Refuses one that it lacks."""
    parts = architecture(name)
    defaults: dict[str, Any] = {"generated_filings": GENERATED_FILINGS}
    for part in (parts.splitter, parts.scorer):
        defaults |= trainer_of(part).DEFAULTS
    for key, value in (settings or {}).items():
        if key not in defaults:
            raise DeepformError(f"{name} has no setting {key!r}; choose from {', '.join(defaults)}")
        wanted = type(defaults[key])
        if type(value) is not wanted and (type(value), wanted) != (int, float):
            raise DeepformError(f"{key} takes a value like {defaults[key]}, not {value}")
    return defaults | dict(settings or {})


def fold_of(label: Label) -> int:
    """Gives a file's fold. A station's filings share a layout, so they stay in one."""
    if label.fold is not None:
        return label.fold
    return zlib.crc32((comparable(label.values.get("station")) or label.file_id).encode()) % FOLDS


def split_off(examples: list[Example], fold: int) -> tuple[list[Example], list[Example]]:
    """Gives the examples outside the fold, and those in it."""
    inside = [example for example in examples if fold_of(example.label) == fold]
    return [example for example in examples if fold_of(example.label) != fold], inside


def _with_sections(example: Example, splitter: Splitter) -> Example:
    """Splits a file whose label, like those of the public manifests, does not give its pages."""
    if example.label.sections:
        return example
    found = find_sections([sheet_of(page) for page in example.pages], splitter)
    sections = [each.section for each in found]
    label = replace(example.label, sections=tuple(sections), main=main_index(sections))
    return replace(example, label=label)


def _read(examples: list[Example], model: Model) -> HeldOut:
    return [
        (example.label, read_documents(example.pages, model, second_look_at(example)))
        for example in examples
    ]
