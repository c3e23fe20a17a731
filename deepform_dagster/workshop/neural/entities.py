"""Labeled runs of tokens, their BIO tags, and how many of them a tagger gets right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Tag 0 is O. Label n has the tags 2n + 1 (B) and 2n + 2 (I).
Tags = NDArray[np.intp]
OVERALL = "micro average"


class Entity(NamedTuple):
    start: int
    end: int  # the token after it
    label: str


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


def bio_tags(entities: Iterable[Entity], labels: Sequence[str], count: int) -> Tags:
    """Turns entities into BIO tags. Where they overlap, the earlier one in the list stands."""
    tags = np.zeros(count, np.intp)
    for start, end, label in entities:
        if label in labels and not tags[start:end].any():
            tags[start:end] = 2 * labels.index(label) + 2
            tags[start] -= 1
    return tags


def entities_of(tags: Tags, labels: Sequence[str]) -> list[Entity]:
    """Turns BIO tags into entities. As in seqeval, an I that continues nothing starts one."""
    entities: list[Entity] = []
    for index in np.flatnonzero(tags).tolist():
        number, is_inside = divmod(int(tags[index]) - 1, 2)
        if is_inside and entities and entities[-1][1:] == (index, labels[number]):
            entities[-1] = entities[-1]._replace(end=index + 1)
        else:
            entities.append(Entity(index, index + 1, labels[number]))
    return entities


def entity_scores(texts: Iterable[tuple[list[Entity], list[Entity]]]) -> dict[str, Scores]:
    """Scores each label, from each text's expected and found entities. Matches must be exact."""
    expected: Counter[str] = Counter()
    found: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for wanted, given in texts:
        expected.update(entity.label for entity in wanted)
        found.update(entity.label for entity in given)
        right.update(entity.label for entity in set(wanted) & set(given))
    return {
        label: scores_from(right[label], found[label], expected[label])
        for label in sorted(expected | found)
    } | {OVERALL: scores_from(right.total(), found.total(), expected.total())}


def scores_from(right: int, found: int, expected: int) -> Scores:
    return Scores(
        right / max(found, 1),
        right / max(expected, 1),
        2 * right / max(found + expected, 1),
        expected,
    )
