"""Finds the few pairs of records worth comparing, in time that grows with the number of records.

A pair is a row `(earlier, later)` of positions. Texts are ASCII.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Integers = NDArray[np.int64]

_LONGEST_TEXT = 64
# Texts that share 60% of their shingles meet 81% of the time, and 98% at 75%.
_BANDS, _HASHES_PER_BAND = 12, 4
_BAND_REACH = 6
PAIRS_PER_BATCH = 20_000


def pairs_by_key(
    seeks: Sequence[Iterable[str]], offers: Sequence[Iterable[str]], reach: int
) -> Integers:
    """Pairs each record with those that offer a key which it seeks."""
    codes: dict[str, int] = {}

    def encoded(keys: Sequence[Iterable[str]]) -> Integers:
        flat = [
            (codes.setdefault(key, len(codes)), record)
            for record, own in enumerate(keys)
            for key in own
        ]
        return np.array(flat, dtype=np.int64).reshape(-1, 2)

    return _join(encoded(seeks), encoded(offers), reach)


def signatures(texts: Sequence[str]) -> Integers:
    """Each text's MinHash signature in each band, as a row per band."""
    result = np.zeros((_BANDS, len(texts)), dtype=np.int64)
    if not texts:
        return result
    shingles, is_real = _shingles(texts)
    shingles = np.where(is_real, shingles, shingles[:, :1]).astype(np.uint32)
    multipliers = np.random.default_rng(0).integers(2**32, size=(_BANDS, _HASHES_PER_BAND)) | 1
    shingles *= np.uint32(0x9E3779B1)
    shingles ^= shingles >> 15
    for band, own in enumerate(multipliers.astype(np.uint32)):
        for multiplier in own:
            result[band] = result[band] * 1_000_003 + (shingles * multiplier).min(axis=1)
    return result


def pairs_by_minhash(texts: Sequence[str], first_seeker: int) -> Integers:
    """Locality-sensitive hashing, so that spellings meet which share no whole word."""
    records = np.arange(len(texts))
    found = []
    for band in signatures(texts):
        keyed = np.column_stack([np.unique(band, return_inverse=True)[1], records])
        found.append(_join(keyed[first_seeker:], keyed, _BAND_REACH))
    return distinct_pairs(*found)


def jaccard(texts: Sequence[str], pairs: Integers) -> NDArray[np.float64]:
    """The share of three-letter shingles that the two texts have in common."""
    shingles, is_real = _shingles(texts)
    columns = np.unique(shingles[is_real], return_inverse=True)[1]
    present = sparse.csr_array(
        (np.ones(len(columns), dtype=bool), (np.nonzero(is_real)[0], columns)),
        shape=(len(texts), len(columns)),
    )
    sizes = np.diff(present.indptr)
    batches = np.array_split(pairs, len(pairs) // PAIRS_PER_BATCH + 1)
    shared = np.concatenate(
        [np.diff((present[b[:, 0]] * present[b[:, 1]]).indptr) for b in batches]
    )
    return np.asarray(shared / np.maximum(sizes[pairs].sum(axis=1) - shared, 1))


def distinct_pairs(*pairs: Integers) -> Integers:
    """Each pair once, in order of its later record."""
    joined = np.concatenate(pairs)
    codes = np.sort(joined[:, 1] << 32 | joined[:, 0])
    codes = codes[np.diff(codes, prepend=-1) != 0]
    return np.column_stack([codes & 0xFFFFFFFF, codes >> 32])


def _join(seeks: Integers, offers: Integers, reach: int) -> Integers:
    """Rows are (key, record). A record meets at most `reach` others on each side under a key."""
    offered = np.sort(offers[:, 0] << 32 | offers[:, 1])
    keys, seekers = seeks[:, 0] << 32, seeks[:, 1]
    position = np.searchsorted(offered, keys | seekers)
    starts = np.maximum(np.searchsorted(offered, keys), position - reach)
    counts = np.minimum(np.searchsorted(offered, keys + 2**32), position + reach) - starts
    steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    met = offered[np.repeat(starts, counts) + steps] & 0xFFFFFFFF
    pairs = np.sort(np.column_stack([met, np.repeat(seekers, counts)]), axis=1)
    return distinct_pairs(pairs[pairs[:, 0] != pairs[:, 1]])


def _shingles(texts: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    padded = np.array([f" {text[: _LONGEST_TEXT - 2]:1} " for text in texts], dtype="S")
    letters = padded.view(np.uint8).reshape(len(texts), -1).astype(np.int32)
    return letters[:, :-2] << 16 | letters[:, 1:-1] << 8 | letters[:, 2:], letters[:, 2:] > 0
