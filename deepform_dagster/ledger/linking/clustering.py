"""Turns scored pairs into clusters. In doubt, a record stays apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.ledger.linking.blocking import Integers

Traits = Mapping[str, frozenset[str]]
"""What a record says that its whole cluster must agree with, each as the values still possible."""

NEVER = -1.0
"""As a pair's chance: the two may not be in one cluster, whatever else links them."""

_LEAST_RIVAL = 0.25
_LEAST_SHARE = 0.75
_SUREST = 0.995


@dataclass(slots=True, eq=False)
class _Cluster:
    traits: Traits
    members: list[int]
    has_input: bool
    shunned: set[int]

    def excludes(self, other: "_Cluster") -> bool:
        return (
            conflict(self.traits, other.traits)
            or bool(self.shunned and not self.shunned.isdisjoint(other.members))
            or bool(other.shunned and not other.shunned.isdisjoint(self.members))
        )


def conflict(one: Traits, other: Traits) -> bool:
    return any(name in other and values.isdisjoint(other[name]) for name, values in one.items())


def cluster(
    pairs: Integers,
    chances: NDArray[np.float64],
    traits: Sequence[Traits],
    is_complete: Sequence[bool],
    known_ids: Sequence[str],
    threshold: float,
) -> list[int]:
    """Gives each record the position of its cluster's first.

    Records are placed in order, so the fullest should come first. The first ones have
    `known_ids`. Only a complete record can join two clusters together: "Smith for Congress"
    resembles every Smith, and so goes to none unless one of them is by far the likeliest.
    """
    earlier: list[list[tuple[int, float]]] = [[] for _ in traits]
    is_telling = (chances >= _LEAST_RIVAL) | (chances == NEVER)
    for (first, second), chance in zip(
        pairs[is_telling].tolist(), chances[is_telling].tolist(), strict=True
    ):
        earlier[second].append((first, chance))
    clusters = _known_clusters(traits, known_ids)
    for record in range(len(known_ids), len(traits)):
        shunned = {other for other, chance in earlier[record] if chance == NEVER}
        own = _Cluster(traits[record], [record], True, shunned)
        clusters.append(own)
        options: dict[_Cluster, float] = {}
        for other, chance in earlier[record]:
            if chance > options.get(clusters[other], 0):
                options[clusters[other]] = chance
        options = {c: chance for c, chance in options.items() if not c.excludes(own)}
        chosen = _choose(options, is_complete[record], threshold)
        if not chosen:  # it can still be told which spellings go together, if not whose they are
            options = {c: chance for c, chance in options.items() if c.has_input}
            chosen = _choose(options, is_complete[record], threshold)
        for choice in chosen:
            if not choice.excludes(own):
                own = _merge(choice, own, clusters)
    firsts = {each: min(each.members) for each in set(clusters)}
    return [firsts[each] for each in clusters]


def _known_clusters(traits: Sequence[Traits], known_ids: Sequence[str]) -> list[_Cluster]:
    by_id: dict[str, _Cluster] = {}
    for record, known in enumerate(known_ids):
        new = _Cluster({**traits[record], "known_id": frozenset([known])}, [], False, set())
        by_id.setdefault(known, new).members.append(record)
    return [by_id[known] for known in known_ids]


def _choose(options: dict[_Cluster, float], is_complete: bool, threshold: float) -> list[_Cluster]:
    ranked = sorted(options, key=options.__getitem__, reverse=True)
    if not ranked or options[ranked[0]] < threshold:
        return []
    best, *others = ranked
    rivals = [c for c in others if not is_complete or c.excludes(best)]
    odds = [1 / (1 - min(options[c], _SUREST)) - 1 for c in (best, *rivals)]
    if odds[0] < _LEAST_SHARE * sum(odds):
        return []
    bar = 1 - (1 - threshold) / 3  # higher, or one misspelling would join two clusters
    return [best, *(c for c in others if c not in rivals and options[c] >= bar)]


def _merge(one: _Cluster, other: _Cluster, clusters: list[_Cluster]) -> _Cluster:
    kept, lost = (one, other) if len(one.members) >= len(other.members) else (other, one)
    narrowed = {
        name: values & kept.traits.get(name, values) for name, values in lost.traits.items()
    }
    kept.traits = {**kept.traits, **narrowed}
    kept.members += lost.members
    kept.has_input = True
    kept.shunned |= lost.shunned
    for member in lost.members:
        clusters[member] = kept
    return kept
