"""Decides whether a new model replaces the champion.

The two read the same files, and three judges compare them: the user's labels, generated filings,
and the shipped model on layouts that it knows. A model can fit bad labels, so those never decide
alone.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from deepform_dagster.extraction.filing import Extraction
from deepform_dagster.models.layouts import matching_layout
from deepform_dagster.models.model import Model, shipped_model
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import random_filing
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.schema.table import Row
from deepform_dagster.workshop.evaluation import extract_example
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.layout_groups import first_page_openings
from deepform_dagster.workshop.recipe import FEWEST_TO_HOLD_OUT, Trained
from deepform_dagster.workshop.targets import key_of

REFERENCE_SEEDS = range(10**9, 10**9 + 100)  # of generated filings that no model is trained on
SURE = 0.95  # the shipped model's confidence at which its value serves as a label
# A measure may lose one file, or this share of them, to chance.
CHANCE_SHARE = 0.005

Trial = tuple[Label, Extraction, Extraction]  # the truth, the challenger's rows, the champion's


@dataclass(frozen=True)
class Contest:
    challenger: Trained
    is_won: bool
    reason: str


def challenge(champion: Model, challenger: Trained, examples: list[Example]) -> Contest:
    """The challenger must be at least as good overall, and no worse on any one measure."""
    if flaw := _ineligibility(champion, challenger):
        return Contest(challenger, False, flaw)
    model, shipped = challenger.model, shipped_model()
    ours, theirs = (
        cache(lambda e: extract_example(e, model)),
        cache(lambda e: extract_example(e, champion)),
    )
    held_out = challenger.report.extractions
    # Each file is read by two models that both saw it, or that both did not.
    labeled = [
        (each.label, ours(each) if is_seen else held_out[each.label.file_id], theirs(each))
        for each in examples
        if (is_seen := each.was_seen_by(champion)) or each.label.file_id in held_out
    ]
    if not labeled:
        return Contest(challenger, False, "There are too few labels to compare it.")
    refereed = (
        (_sure_label(e, theirs(e) if champion.version == shipped.version else None), e)
        for e in examples
        if e.was_seen_by(shipped) or matching_layout(shipped.layouts, first_page_openings(e))
    )
    judges: dict[str, Iterable[Trial]] = {
        "by your labels": labeled,
        "by the shipped model, on layouts that it knows well (check your labels)": (
            (label, ours(each), theirs(each)) for label, each in refereed
        ),
        "by their own sums (check your labels)": (
            (Label(each.label.file_id, {}), ours(each), theirs(each)) for each in examples
        ),
        "on generated filings": ((e.label, ours(e), theirs(e)) for e in _reference_examples()),
    }
    for judge, trials in judges.items():
        if loss := _loss(list(trials)):
            return Contest(challenger, False, f"It is worse {judge}: {loss}.")
    gain = _gains(labeled).total()
    files = f"{len(labeled):,} labeled files"
    return Contest(
        challenger, True, f"It makes {gain:,} fewer mistakes than the champion in {files}."
    )


def _ineligibility(champion: Model, challenger: Trained) -> str | None:
    """Nothing here can show what a model forgot of filings that only the champion was given."""
    model = challenger.model
    if (model.splitter, model.scorer) == (champion.splitter, champion.scorer):
        return None if model.layouts != champion.layouts else "It found nothing new to learn."
    if model.file_count < champion.file_count:
        counts = f"{model.file_count:,} files, and the champion on {champion.file_count:,}"
        return f"It was trained on {counts}."
    if model.file_count < FEWEST_TO_HOLD_OUT:
        return "There are too few labels to compare it."
    marks = [frozenset(layout.marks) for layout in model.layouts]
    lost = [each for each in champion.layouts if not any(matching_layout([each], m) for m in marks)]
    if 2 * len(lost) > len(champion.layouts):
        return (
            f"It was not trained on {len(lost)} of the champion's {len(champion.layouts)} layouts."
        )
    return None


def _loss(trials: list[Trial]) -> str | None:
    """Says how the challenger is worse in these trials, if it is."""
    gains = _gains(trials)
    measure = min(gains, key=gains.__getitem__, default="")
    if -gains[measure] > max(1, CHANCE_SHARE * len(trials)) or gains.total() < -1:
        return f"{measure} is wrong in {-gains[measure]:,} more of {len(trials):,} files"
    return None


def _gains(trials: list[Trial]) -> Counter[str]:
    """For each measure, how many more files the challenger has right than the champion."""
    gains: Counter[str] = Counter()
    for label, ours, theirs in trials:
        gains.update(_right_measures(label, ours))
        gains.subtract(_right_measures(label, theirs))
    return gains


def _right_measures(label: Label, extraction: Extraction) -> Iterator[str]:
    """Without a label, only the document's own arithmetic can be checked."""
    main = _main_row(extraction)
    for name, value in label.values.items():
        if key_of(name, main[name]) == key_of(name, value):
            yield name
    if label.sections and _sections_of(extraction) == label.sections:
        yield "the split"
    if not (label.values or label.sections):
        if main["lines_add_up"]:
            yield "the sum of the lines"
        if abs(main["net_amount"] or 0) <= abs(main["gross_amount"] or main["net_amount"] or 0):
            yield "the net"


def _sure_label(example: Example, extraction: Extraction | None) -> Label:
    """What the shipped model is sure of in the file. `extraction` is its rows, if at hand."""
    extraction = extraction or extract_example(example, shipped_model())
    main = _main_row(extraction)
    label = Label("", {name: main[name] for name in FIELDS if main[f"{name}_confidence"] >= SURE})
    is_sure = all(not row["needs_review"] for row in extraction.documents)
    return replace(label, sections=_sections_of(extraction) if is_sure else ())


def _reference_examples() -> Iterator[Example]:
    for filing in map(random_filing, REFERENCE_SEEDS):
        yield Example(filing.label, read_pdf(filing.pdf), sha256="")


def _main_row(extraction: Extraction) -> Row:
    return next(row for row in extraction.documents if row["is_main"])


def _sections_of(extraction: Extraction) -> tuple[Section, ...]:
    return tuple(Section(*(row[name] for name in Section._fields)) for row in extraction.documents)
