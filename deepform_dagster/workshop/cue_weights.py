"""Fits the weights that tell a field's span from the others in one layout."""

import math
from collections import Counter
from itertools import compress
from statistics import mean
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from scipy import optimize, sparse

from deepform_dagster.extraction.taught import TRUST, Offer
from deepform_dagster.models.interface import Floats
from deepform_dagster.models.layout_spans import USUAL_WEIGHTS
from deepform_dagster.values import Value, comparable
from deepform_dagster.workshop.layout_groups import FEWEST_DOCUMENTS
from deepform_dagster.workshop.targets import MISREAD_SIMILARITY

MARGIN = 6.0  # log odds by which the place alone must win, so that it can overrule the scorer
PLACE_PENALTY, EXTENT_PENALTY = 0.003, 0.05
SURE_ALREADY = 0.75  # the chance, once every other span has been given its least
LEAST_TRUST = 0.3
LEAST_WEIGHT = 0.02


class Answer(NamedTuple):
    """One field of one labelled document."""

    offers: list[Offer]
    value: Value | None

    def rights(self) -> list[bool]:
        """Marks the offers of the labelled value or, in a scan, of its nearest spelling."""
        wanted = comparable(self.value)
        keys = [comparable(offer.span.value) for offer in self.offers]
        if wanted not in keys and isinstance(self.value, str):
            scanned = (k for k, o in zip(keys, self.offers, strict=True) if o.span.page.is_ocr)
            nearest = max(scanned, key=lambda key: fuzz.ratio(key, wanted), default="")
            wanted = nearest if fuzz.ratio(nearest, wanted) >= MISREAD_SIMILARITY else wanted
        return [key == wanted for key in keys]


class _Trial(NamedTuple):
    """A choice among offers and "not printed"."""

    offers: list[Offer]
    rights: list[bool]  # all false if the right answer is "not printed"

    def chance(self) -> float:
        """That the scorer alone gives the right answer."""
        odds = {comparable(offer.span.value): math.exp(offer.opinion) for offer in self.offers}
        rights = {comparable(offer.span.value) for offer in compress(self.offers, self.rights)}
        total = 1 + sum(odds.values())
        return (sum(odds[key] for key in rights) if rights else 1) / total

    def by_place(self) -> "_Trial":
        """The same choice, in which any span that starts at the right word is right."""
        starts = [offer.span.start for offer in self.offers]
        right_starts = set(compress(starts, self.rights))
        return _Trial(self.offers, [start in right_starts for start in starts])

    def trusting(self, trust: float) -> "_Trial":
        return _Trial([o._replace(opinion=trust * o.opinion) for o in self.offers], self.rights)

    def without_scorer(self, margin: float) -> "_Trial":
        """Leaves only the cues of place, and makes the right spans overcome a `margin`."""
        offers = [
            offer._replace(extent=[], opinion=-margin / 2 if is_right else margin / 2)
            for offer, is_right in zip(self.offers, self.rights, strict=True)
        ]
        return _Trial(offers, self.rights)


def fit_weights(answers: list[Answer]) -> dict[str, float]:
    """Finds the weights by cue. There are none if the scorer is already sure of every answer."""
    marked = [(each, each.rights()) for each in answers if each.offers]
    marked = [(each, rights) for each, rights in marked if each.value is None or any(rights)]
    trials = [_Trial(each.offers, rights) for each, rights in marked]
    if all(trial.chance() > SURE_ALREADY for trial in trials):
        return {}
    by_place = [trial.by_place() for trial in trials if any(trial.rights)]
    # The scorer knows more than three documents can show, so it is overruled as far as it erred.
    doubts = [1 - trial.chance() for trial in by_place] or [0.0]
    doubt = (max(doubts) + mean(doubts)) / 2
    trust = round(1 - (1 - LEAST_TRUST) * doubt, 2)
    trials = [trial.trusting(trust) for trial in trials]
    trials += [
        trial.without_scorer(MARGIN * doubt) for trial in by_place if doubt > 1 - SURE_ALREADY
    ]
    documents = Counter(
        cue
        for each, _ in marked
        for cue in {cue for offer in each.offers for cue in offer.place + offer.extent}
    )
    least = FEWEST_DOCUMENTS if len(by_place) > 1 else 1
    cues = sorted({cue for cue, count in documents.items() if count >= least} | {*USUAL_WEIGHTS})
    extents = {cue for each, _ in marked for offer in each.offers for cue in offer.extent}
    penalties = np.array([EXTENT_PENALTY if cue in extents else PLACE_PENALTY for cue in cues])
    weights = _minimize(trials, {cue: index for index, cue in enumerate(cues)}, penalties)
    fitted = zip(cues, weights.round(2).tolist(), strict=True)
    return {TRUST: trust} | {
        cue: weight for cue, weight in fitted if abs(weight) >= LEAST_WEIGHT or cue in USUAL_WEIGHTS
    }


def _minimize(trials: list[_Trial], columns: dict[str, int], penalties: Floats) -> Floats:
    """Softmax over each trial's offers and "not printed", with any right copy a right answer."""
    offers = [offer for trial in trials for offer in trial.offers]
    rows = [[columns[cue] for cue in o.place + o.extent if cue in columns] for o in offers]
    indexes, ends = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_matrix((np.ones(len(indexes)), indexes, ends), (len(rows), len(columns)))
    offsets = np.array([offer.opinion for offer in offers])
    is_right = np.concatenate([trial.rights for trial in trials])
    sizes = [len(trial.rights) for trial in trials]
    starts = np.cumsum([0, *sizes[:-1]])
    is_absent = ~np.logical_or.reduceat(is_right, starts)

    start = np.array([USUAL_WEIGHTS.get(cue, 0.0) for cue in columns])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(matrix @ weights + offsets, -200, 200))
        total = 1 + np.add.reduceat(odds, starts)
        right = is_absent + np.add.reduceat(odds * is_right, starts)
        errors = odds / np.repeat(total, sizes) - odds * is_right / np.repeat(right, sizes)
        value = np.log(total / right).sum() + penalties @ (weights - start) ** 2 / 2
        return value, matrix.T @ errors + penalties * (weights - start)

    return np.asarray(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-5).x)
