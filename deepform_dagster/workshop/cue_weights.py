"""Fits the weights that tell a field's span from the others in one layout."""

from collections import Counter
from itertools import compress
from statistics import mean
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from deepform_dagster.extraction.taught import TRUST, Offer
from deepform_dagster.models.interface import Floats
from deepform_dagster.models.layout_spans import USUAL_WEIGHTS
from deepform_dagster.workshop.layout_groups import FEWEST_DOCUMENTS

MARGIN = 6.0  # log odds by which the place alone must win, so that it can overrule the scorer
PLACE_PENALTY, EXTENT_PENALTY = 0.003, 0.05
SURE_ALREADY = 0.97
SOME_DOUBT = 0.2
LEAST_TRUST = 0.3
MOST_PLACES = 8
LEAST_WEIGHT = 0.02

Place = frozenset[str]  # the captions of a span and of its row


class Answer(NamedTuple):
    """One field of one labeled document: a choice among offers and "not printed"."""

    offers: list[Offer]
    rights: list[bool]  # all false if the right answer is "not printed"

    def chance(self) -> float:
        """That the scorer alone gives the right answer."""
        chances = [offer.chance for offer in self.offers]
        return sum(compress(chances, self.rights)) if any(self.rights) else 1 - sum(chances)

    def by_place(self) -> "Answer":
        """The same choice, in which any span that starts at the right word is right."""
        starts = [offer.span.start for offer in self.offers]
        right_starts = set(compress(starts, self.rights))
        return Answer(self.offers, [start in right_starts for start in starts])

    def trusting(self, trust: float) -> "Answer":
        return Answer([o._replace(opinion=trust * o.opinion) for o in self.offers], self.rights)

    def without_scorer(self, margin: float) -> "Answer":
        """Leaves only the cues of place, and makes the right spans overcome a `margin`."""
        offers = [
            offer._replace(extent=[], opinion=-margin / 2 if is_right else margin / 2)
            for offer, is_right in zip(self.offers, self.rights, strict=True)
        ]
        return Answer(offers, self.rights)

    def places(self) -> set[Place]:
        return set(map(_place_of, compress(self.offers, self.rights)))

    def only_at(self, place: Place) -> "Answer":
        """Leaves out the right answer's copies at other places."""
        is_kept = [
            not is_right or _place_of(offer) == place
            for offer, is_right in zip(self.offers, self.rights, strict=True)
        ]
        return Answer(list(compress(self.offers, is_kept)), list(compress(self.rights, is_kept)))


def _place_of(offer: Offer) -> Place:
    return frozenset(cue for cue in offer.place if cue.startswith(("row ", "beside ", "under ")))


def fit_weights(answers: list[Answer]) -> dict[str, float]:
    """Finds the weights by cue. There are none if the scorer is already sure of every answer."""
    if all(answer.chance() > SURE_ALREADY for answer in answers):
        return {}
    documents = Counter(
        cue for each in answers for cue in {c for o in each.offers for c in o.place + o.extent}
    )
    by_place = [answer.by_place() for answer in answers if any(answer.rights)]
    # The scorer knows more than three documents can show, so it is overruled as far as it erred.
    doubts = [1 - answer.chance() for answer in by_place] or [0.0]
    doubt = (max(doubts) + mean(doubts)) / 2
    trust = round(1 - (1 - LEAST_TRUST) * doubt, 2)
    answers = [answer.trusting(trust) for answer in answers]
    if doubt > SOME_DOUBT:
        answers += [answer.without_scorer(MARGIN * doubt) for answer in _at_each_place(by_place)]
    least = FEWEST_DOCUMENTS if len(by_place) > 1 else 1
    cues = sorted({cue for cue, count in documents.items() if count >= least} | {*USUAL_WEIGHTS})
    extents = {cue for each in answers for offer in each.offers for cue in offer.extent}
    penalties = np.array([EXTENT_PENALTY if cue in extents else PLACE_PENALTY for cue in cues])
    penalties /= max(1 - min(each.chance() for each in answers), SOME_DOUBT) ** 2
    weights = _minimize(answers, {cue: index for index, cue in enumerate(cues)}, penalties)
    fitted = zip(cues, weights.round(2).tolist(), strict=True)
    return {TRUST: trust} | {
        cue: weight for cue, weight in fitted if abs(weight) >= LEAST_WEIGHT or cue in USUAL_WEIGHTS
    }


def _at_each_place(answers: list[Answer]) -> list[Answer]:
    """Asks once for each place at which all the documents print their answer.

    They cannot tell such places apart. A document that prints two values there is then in doubt,
    and is not read by whichever place happened to win.
    """
    places = set.intersection(*(answer.places() for answer in answers))
    if not 1 < len(places) <= MOST_PLACES:
        return answers
    return [answer.only_at(place) for place in sorted(places, key=sorted) for answer in answers]


def _minimize(answers: list[Answer], columns: dict[str, int], penalties: Floats) -> Floats:
    """Softmax over each answer's offers and "not printed", with any right copy a right answer."""
    offers = [offer for answer in answers for offer in answer.offers]
    rows = [[columns[cue] for cue in o.place + o.extent if cue in columns] for o in offers]
    indexes, ends = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_matrix((np.ones(len(indexes)), indexes, ends), (len(rows), len(columns)))
    offsets = np.array([offer.opinion for offer in offers])
    is_right = np.concatenate([answer.rights for answer in answers])
    sizes = [len(answer.rights) for answer in answers]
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
