"""How the words of two sponsors' names differ, for many pairs at once."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel, LCSseq, Prefix
from rapidfuzz.process import cpdist

from deepform_dagster.ledger.linking.blocking import Integers
from deepform_dagster.ledger.linking.vocabulary import GENERIC_WORDS, STATE_WORDS

_MANY_WORDS = 3000
_VOWELS = frozenset("AEIOU")


class _Words(NamedTuple):
    """A list of words for each pair, flattened."""

    pairs: int
    owners: Integers
    codes: Integers

    def where(self, mask: NDArray[np.bool_]) -> "_Words":
        return _Words(self.pairs, self.owners[mask], self.codes[mask])

    def sizes(self) -> Integers:
        return np.bincount(self.owners, minlength=self.pairs)

    def sum(self, by_code: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(self.owners, by_code[self.codes], minlength=self.pairs)


class Wordings:
    def __init__(self, names: Sequence[Sequence[str]], uses: Counter[str]) -> None:
        """`uses` counts the names that have each word."""
        self._letters = np.array(["".join(words) for words in names], dtype=object)
        lists = pa.array(names, pa.list_(pa.string()))
        encoded = lists.values.dictionary_encode()
        self._vocabulary = encoded.dictionary
        self._lists = pa.ListArray.from_arrays(lists.offsets, encoded.indices.cast(pa.int64()))
        every = self._words(np.arange(len(names)))
        self._used = pa.array(every.owners << 32 | every.codes)
        self._text = np.array(self._vocabulary.to_pylist(), dtype=object)
        self._uses = self._each_word(uses.__getitem__)
        self._length = self._each_word(len)
        self._is_generic = self._each_word(GENERIC_WORDS.__contains__)
        self._is_state = self._each_word(STATE_WORDS.__contains__)
        self._is_number = self._each_word(lambda word: word.isdigit() and len(word) != 4)
        self._has_many_words = len(uses) > _MANY_WORDS

    def compare(self, pairs: Integers) -> dict[str, NDArray[Any]]:
        earlier, later = pairs.T
        a, b = self._letters[earlier], self._letters[later]
        one, other = self._words(earlier), self._words(later)
        mine, theirs = self._not_in(one, later), self._not_in(other, earlier)
        mine_joined, theirs_joined = self._joined(mine), self._joined(theirs)
        rarity = self._uses**-0.5
        rare_extras = mine.sum(rarity) + theirs.sum(rarity) + 1e-9
        fewest_uses = np.full(len(pairs), nan)
        if self._has_many_words:  # only then is a word that nothing else uses likely a slip
            for extras in mine, theirs:
                np.fmin.at(fewest_uses, extras.owners, self._uses[extras.codes])
        return {
            "letters_alike": cpdist(a, b, scorer=Indel.normalized_similarity),
            "edits": cpdist(a, b, scorer=OSA.distance),
            "shorter_letters": np.minimum(_lengths(a), _lengths(b)),
            "shared_start": _either_way(str.startswith, a, b),
            "shared_end": _either_way(str.endswith, a, b),
            "abridged": self._is_abridged(mine, theirs),
            "_fewest_dropped": self._fewest_dropped(mine, theirs),
            "earlier_extra": mine.sum(1 - self._is_generic),
            "later_extra": theirs.sum(1 - self._is_generic),
            "earlier_extra_generic": mine.sum(self._is_generic),
            "later_extra_generic": theirs.sum(self._is_generic),
            "extra_state": mine.sum(self._is_state) + theirs.sum(self._is_state),
            "extra_number": mine.sum(self._is_number) + theirs.sum(self._is_number),
            "extras_alike": cpdist(mine_joined, theirs_joined, scorer=Indel.normalized_similarity),
            "extras_edits": np.where(
                mine.sizes() * theirs.sizes(),
                cpdist(mine_joined, theirs_joined, scorer=OSA.distance),
                nan,
            ),
            "extra_uses": fewest_uses,
            "rare_words_alike": 1 - rare_extras / (one.sum(rarity) + other.sum(rarity) + 1e-9),
        }

    def _each_word(self, measure: Callable[[str], float]) -> NDArray[np.float64]:
        return np.array(list(map(measure, self._text)), dtype=np.float64)

    def _words(self, names: Integers) -> _Words:
        lists = self._lists.take(names)
        return _Words(len(names), pc.list_parent_indices(lists).to_numpy(), lists.values.to_numpy())

    def _not_in(self, words: _Words, names: Integers) -> _Words:
        is_shared = pc.is_in(names[words.owners] << 32 | words.codes, self._used)
        return words.where(~is_shared.to_numpy(zero_copy_only=False))

    def _joined(self, words: _Words) -> list[str]:
        offsets = np.concatenate([[0], words.sizes().cumsum()])
        lists = pa.ListArray.from_arrays(offsets, self._vocabulary.take(words.codes))
        return list(pc.binary_join(lists, "").to_pylist())

    def _is_abridged(self, mine: _Words, theirs: _Words) -> NDArray[np.bool_]:
        """Each extra word abridges, or is abridged by, the one in its place on the other side."""
        result: NDArray[np.bool_] = mine.sizes() == theirs.sizes()
        mine, theirs = mine.where(result[mine.owners]), theirs.where(result[theirs.owners])
        a, b = self._text[mine.codes], self._text[theirs.codes]
        fits = _either_way(_abridges, a, b)
        result[mine.owners[~fits]] = False
        return result

    def _fewest_dropped(self, mine: _Words, theirs: _Words) -> NDArray[np.float64]:
        """The least by which an extra word is shorter or longer than the one in its place."""
        is_even = mine.sizes() == theirs.sizes()
        mine, theirs = mine.where(is_even[mine.owners]), theirs.where(is_even[theirs.owners])
        fewest = np.full(mine.pairs, nan)
        np.fmin.at(fewest, mine.owners, abs(self._length[mine.codes] - self._length[theirs.codes]))
        return fewest


def _abridges(short: str, long: str) -> bool:
    """MAJ for MAJORITY, LDRSHP for LEADERSHIP or MGMT for MANAGEMENT."""
    if len(short) < 3 or short[0] != long[0]:
        return False
    kept = Prefix.similarity(short, long)
    rest = short[kept:]
    return _VOWELS.isdisjoint(rest) and LCSseq.similarity(rest, long[kept:]) == len(rest)


def _lengths(texts: NDArray[np.object_]) -> Integers:
    return np.fromiter(map(len, texts), np.int64)


def _either_way(
    test: Callable[[str, str], bool], a: NDArray[np.object_], b: NDArray[np.object_]
) -> NDArray[np.bool_]:
    return np.asarray(np.fromiter(map(test, a, b), bool) | np.fromiter(map(test, b, a), bool))
