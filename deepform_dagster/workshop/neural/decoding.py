"""From each token's chance of being a field to each typed candidate's log odds."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from deepform_dagster.models.candidates import Candidate, Candidates
from deepform_dagster.models.interface import Floats
from deepform_dagster.schema.fields import TYPE_OF_FIELD
from deepform_dagster.workshop.neural.passage import Passage

# A token that is two fields at once has only an even chance of each, and must beat "not printed".
SHARED_TOKEN_BONUS = 1.0
WRONG_SUFFIX_PENALTY = 3.0
_SUREST = 1e-5


def candidate_scores(
    found: Candidates, passage: Passage, labels: Sequence[str], chances: Floats
) -> dict[str, Floats]:
    """Scores each field's candidates from `chances`, which is token by label."""
    chances = chances.clip(_SUREST, 1 - _SUREST)
    log_odds = np.log(chances / (1 - chances)) + SHARED_TOKEN_BONUS
    scores = {}
    for number, name in enumerate(labels):
        if candidates := found.by_type.get(TYPE_OF_FIELD[name]):
            runs = [passage.tokens_of[candidate] for candidate in candidates]
            scores[name] = _joined(runs, log_odds[:, number].tolist())
            if TYPE_OF_FIELD[name] == "identifier":
                scores[name] -= WRONG_SUFFIX_PENALTY * _has_wrong_suffix(name, candidates)
    return scores


def _joined(runs: list[list[int]], log_odds: list[float]) -> Floats:
    """A run's mean, less what it loses to a longer or shorter run over the same tokens."""
    sums = [sum([log_odds[token] for token in run]) for run in runs]
    best: dict[int, float] = defaultdict(lambda: -np.inf)
    for run, total in zip(runs, sums, strict=True):
        for token in run:
            best[token] = max(best[token], total)
    return np.array([
        total / len(run) + total - max([best[token] for token in run])
        for run, total in zip(runs, sums, strict=True)
    ])  # fmt: skip


def _has_wrong_suffix(name: str, candidates: list[Candidate]) -> Floats:
    """Tells whether a number keeps or drops its suffix wrongly. Only an invoice's keeps it."""
    trimmed = {(cells, mention.start) for mention, cells in candidates if mention.is_trimmed}
    return np.array([
        (cells, mention.start) in trimmed and mention.is_trimmed == (name == "invoice_num")
        for mention, cells in candidates
    ], float)  # fmt: skip
