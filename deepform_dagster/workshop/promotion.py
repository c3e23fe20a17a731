"""Trains a challenger, and decides whether it replaces the champion."""

from dataclasses import dataclass, replace

from deepform_dagster.models.interface import Settings
from deepform_dagster.models.model import Model
from deepform_dagster.workshop.evaluation import Report, evaluate, report_on
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.recipe import Trained, train_model

FEWEST_UNSEEN = 50
HELD_OUT_ONE_IN = 5
SCORE = "five_fields"


@dataclass(frozen=True)
class Contest:
    challenger: Trained
    is_won: bool
    reason: str


def challenge(champion: Model, examples: list[Example], name: str, settings: Settings) -> Contest:
    unseen = held_out(champion, examples)
    if len(unseen) >= FEWEST_UNSEEN:
        hashes = {example.sha256 for example in unseen}
        trained = train_model([e for e in examples if e.sha256 not in hashes], name, settings)
        trained = replace(trained, report=evaluate(trained.model, unseen))
        basis = f"on {len(unseen):,} filings that neither has seen"
        return _decide(trained, trained.report, evaluate(champion, unseen), basis)
    trained = train_model(examples, name, settings)
    if trained.model.file_count < champion.file_count:
        counts = f"{trained.model.file_count:,} files, and the champion on {champion.file_count:,}"
        return Contest(trained, False, f"It was trained on {counts}.")
    is_same_recipe = (name, trained.model.settings) == (champion.name, champion.settings)
    rival = trained if is_same_recipe else train_model(examples, champion.name, champion.settings)
    ours, theirs = _on_shared_filings(trained.report, rival.report, examples)
    return _decide(trained, ours, theirs, "with both recipes on the same folds")


def held_out(champion: Model, examples: list[Example]) -> list[Example]:
    """Chosen by hash, so that the same filings stay out of every later training too."""
    return [
        example
        for example in examples
        if not example.was_seen_by(champion) and int(example.sha256, 16) % HELD_OUT_ONE_IN == 0
    ]


def _on_shared_filings(
    ours: Report, theirs: Report, examples: list[Example]
) -> tuple[Report, Report]:
    """A slow model holds out one fold where a quick one goes through them all."""
    shared = ours.extractions.keys() & theirs.extractions.keys()
    labels = [example.label for example in examples if example.label.file_id in shared]
    return (
        report_on((label, ours.extractions[label.file_id]) for label in labels),
        report_on((label, theirs.extractions[label.file_id]) for label in labels),
    )


def _decide(trained: Trained, ours: Report, theirs: Report, basis: str) -> Contest:
    if SCORE not in ours.scores or SCORE not in theirs.scores:
        return Contest(trained, False, "There are too few labels to compare it with the champion.")
    mine, best = ours.scores[SCORE], theirs.scores[SCORE]
    reason = f"It scored {mine:.1f} and the champion {best:.1f}, {basis}."
    return Contest(trained, mine >= best, reason)
