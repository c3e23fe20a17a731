"""Words as the rows of an embedding."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.workshop.labels.tokens import UNKNOWN_ID, Vocabulary, term_of

HASH_BUCKETS = 500
_TERMS = "terms.json"


@dataclass(frozen=True)
class WordIds:
    """Numbers words: 0 for none, then the vocabulary, then a hash of any other word."""

    vocabulary: Vocabulary

    @property
    def count(self) -> int:
        return 1 + len(self.vocabulary.terms) + HASH_BUCKETS

    def of(self, words: Sequence[str]) -> NDArray[np.int32]:
        ids, first = self.vocabulary.ids(words), self.count - HASH_BUCKETS
        for index in np.flatnonzero(ids == UNKNOWN_ID).tolist():
            if words[index]:
                ids[index] = first + zlib.crc32(term_of(words[index]).encode()) % HASH_BUCKETS
        return ids

    def forget(
        self, ids: NDArray[np.int32], share: float, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        """Replaces some words with unknown ones, which is how a new advertiser's name will look."""
        strangers = rng.integers(self.count - HASH_BUCKETS, self.count, ids.shape, np.int32)
        return np.where((ids > 0) & (rng.random(ids.shape) < share), strangers, ids)

    def save(self, folder: Path) -> None:
        (folder / _TERMS).write_text(json.dumps(self.vocabulary.terms))

    @classmethod
    def load(cls, folder: Path) -> "WordIds":
        return cls(Vocabulary(tuple(json.loads((folder / _TERMS).read_text()))))

    @classmethod
    def learn(
        cls, known: Vocabulary | None, texts: Iterable[Iterable[str]], size: int
    ) -> "WordIds":
        """Takes the commonest terms of the known vocabulary or, without one, of the texts."""
        return cls(Vocabulary((known or Vocabulary.of_texts(texts, size)).terms[:size]))
