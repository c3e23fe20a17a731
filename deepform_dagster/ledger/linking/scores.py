"""How close a clustering is to the truth."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import fmean, harmonic_mean


def b_cubed_terms(
    truth: Sequence[Hashable], found: Sequence[Hashable]
) -> list[tuple[float, float]]:
    """Each record's precision and recall."""
    pairs = list(zip(truth, found, strict=True))
    true_sizes, found_sizes, both = Counter(truth), Counter(found), Counter(pairs)
    return [(both[a, b] / found_sizes[b], both[a, b] / true_sizes[a]) for a, b in pairs]


def b_cubed(terms: Sequence[tuple[float, float]]) -> dict[str, float]:
    precision, recall = (fmean(column) for column in zip(*terms, strict=True))
    return {"precision": precision, "recall": recall, "f1": harmonic_mean([precision, recall])}
